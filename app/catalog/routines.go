package catalog

import (
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

// The operations on what a policy has Drover start by itself.
var (
	Routines = Operation[query.RoutinesQuery, query.Routines]{Run: UseCases.Routines, About: About{
		Name: "list_routines", Method: http.MethodGet, Path: "/routines", Title: "List routines",
		Summary: "Gives a board's routines with their next and last runs, and the red bases that hold its merges.",
	}}
	RunRoutine = Operation[commands.RoutineRequest, commands.RoutineRun]{Run: UseCases.RunRoutine, About: About{
		Name: "run_routine", Method: http.MethodPost, Path: "/routines/runs", Status: http.StatusAccepted, Role: access.RoleDispatch, Title: "Run a routine now",
		Summary: "Files a routine's issue now, unless its last is still open. Give an idempotency key, so that a late retry starts no second run.",
	}}
)
