package runner_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/runner"
)

func TestJobPastALimitIsStopped(t *testing.T) {
	t.Parallel()
	const (
		fill      = "head -c 12000000 /dev/zero >"
		sleepers  = "for i in $(seq 150); do sleep 60 >/dev/null 2>&1 & done"
		daemons   = "for i in $(seq 150); do (setsid sleep 60 >/dev/null 2>&1 &); done"
		hoarder   = "dd if=/dev/zero bs=450M count=1 2>/dev/null | sleep 60"
		diskWords = "past its limit of 10 MB; make it need less, or raise `--job-disk` on the runner"
	)
	for name, c := range map[string]struct {
		unconfined         bool
		coder, gate, words string
	}{
		"memory":                      {coder: hoarder, words: "of memory (most of all `dd`), past its limit of 400 MB"},
		"processes":                   {coder: daemons, words: "processes and threads (most of all `sleep`), past its limit of 120"},
		"processes without a sandbox": {unconfined: true, gate: sleepers + "; wait", words: "`--job-processes`"},
		"the worktree":                {coder: fill + "big.log", words: diskWords},
		"the caches":                  {gate: fill + "~/.cache/big; sleep 60", words: diskWords},
		"/tmp":                        {coder: fill + "/tmp/big", words: "of disk (most of all temporary files)"},
		"TMPDIR without a sandbox":    {unconfined: true, coder: fill + `"$TMPDIR/big"`, words: diskWords},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if c.unconfined {
				w.config.Sandbox = runner.SandboxOff
			} else {
				w.needSandbox()
			}
			w.config.Slots = 2
			w.config.JobMemory = 400_000_000
			w.config.JobProcesses = 120
			w.config.JobDisk = 10_000_000
			w.rules(
				on("Be patient", writes("hello.txt", "hello"), runs(fmt.Sprintf("echo yes >%q", w.file("waiting"))), coder.Step{WaitFor: w.file("stopped")}),
				first(writes("work.txt", "half done"), coder.Step{Run: c.coder, Hang: c.coder != ""}),
			)
			neighbour := w.assignment(1)
			neighbour.Order.Brief.Spec = "Be patient"
			w.start()
			w.offers <- neighbour
			w.await("waiting")

			greedy := w.assignment(2)
			greedy.Order.Commands.Gate = job.Command(c.gate)
			w.wantFailure(w.build(greedy), job.OverLimit, c.words)
			wantEqual(t, "the saved work", w.stranded(), "work.txt")

			w.write(w.file("stopped"), "yes")
			w.wantPushed(w.result(), "A hello.txt")
		})
	}
}
