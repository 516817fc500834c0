package runner_test

import (
	"testing"

	"github.com/drover/drover/app/job"
)

func TestRedGateStandsWhenTheGrantedSetupFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.onBranch(map[string]string{"broken": "", "hello.txt": "hello"})
	w.withSettings("grants: [{for: acme, only: setup, env: [REGISTRY_LOGIN=planted]}]")
	w.script(runs("rm -f broken"))
	a := w.round(job.Fix)
	a.Order.Commands = job.Commands{Setup: "test ! -e broken", Gate: "false"}
	result := w.build(a)
	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "gate", result.Gate, job.Gate{Verdict: job.Failed, Command: "false"})
}
