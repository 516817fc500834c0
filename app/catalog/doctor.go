package catalog

import (
	"context"
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/health"
)

// Doctor is the one operation that asks GitHub while its caller waits.
var Doctor = Operation[health.DiagnosisQuery, health.Diagnosis]{Run: diagnose, About: About{
	Name: "doctor", Method: http.MethodGet, Path: "/doctor", Title: "Find out what is wrong",
	Summary: "Checks the store, the App, policies and runners within the token's scope, and says how to fix them. For the role read, an answer may be 30 seconds old.",
}}

func diagnose(cases UseCases, ctx context.Context, caller access.Caller, in health.DiagnosisQuery) (health.Diagnosis, error) { //nolint:revive // Operation.Run has this order.
	return cases.Health.Diagnose(ctx, caller, in)
}
