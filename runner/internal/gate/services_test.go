package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/secret"
)

func TestFailureIsLaidOnAServiceThatHasDied(t *testing.T) {
	sh := Shell{Dir: t.TempDir(), Env: process.Environment(), Start: process.Start, Timeout: time.Minute, Secrets: &secret.Set{}}
	db := job.Service{Name: "db", Ready: "true", Run: "until test -e crash; do sleep 0.01; done; echo out of memory; exit 2"}
	services, err := NewServices([]job.Service{db}, network.Machine(), func(job.Service) Shell { return sh })
	if err != nil {
		t.Fatal(err)
	}
	defer services.Stop()
	sh.Services = services
	if err := services.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	sh.run(t.Context(), "touch crash")
	<-services.servers[0].ended

	judged := sh.run(t.Context(), "echo connection refused; false").asGate("gate", "make")
	for _, want := range []string{"connection refused", "out of memory", `The service "db" failed (exit status 2).`} {
		if judged.Verdict != job.Failed || !strings.Contains(judged.Output, want) {
			t.Errorf("%q is missing from %+v", want, judged)
		}
	}
	if failure := services.Failure(); failure == nil || failure.Class != job.ServiceFailed {
		t.Errorf("the failure is %+v", failure)
	}
}
