package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

// countedGate fails while there is a file named bug, and notes each of its runs.
func (w *world) countedGate(a job.Assignment) job.Assignment {
	a.Order.Preflight = a.Order.Kind == job.Build
	a.Order.Commands.Gate = job.Command(fmt.Sprintf("echo ran >>%q; test ! -e bug", w.file("gates")))
	return a
}

// wantGates compares the runs of countedGate since its last call.
func (w *world) wantGates(what string, want int) {
	w.t.Helper()
	wantEqual(w.t, "gates for "+what, strings.Count(w.read("gates"), "ran"), want)
	w.write(w.file("gates"), "")
}

func (w *world) squash(issue int) {
	w.git("merge", "--quiet", "--squash", fmt.Sprint("drover/issue-", issue))
	w.git("commit", "--quiet", "--message=Squashed")
}

func TestAVerdictBelongsToATreeAndItsCommands(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(runs("git branch --show-current >>notes"))
	w.build(w.countedGate(w.assignment(1)))
	w.wantGates("the first card, with its preflight", 2)

	w.git("commit", "--quiet", "--allow-empty", "--message=Nothing")
	verified := w.build(w.countedGate(w.round(job.Verify)))
	w.wantGates("a merge that has the same files", 0)
	wantEqual(t, "its verdict", fmt.Sprint(verified.Gate.Verdict, " on ", verified.Gate.Base), "passed on "+w.git("rev-parse", "main"))

	otherCommands := w.countedGate(w.round(job.Verify))
	otherCommands.Order.Commands.Setup = "touch bug"
	for range 2 {
		wantEqual(t, "the verdict of other commands", w.build(otherCommands).Gate.Verdict, job.Failed)
		if w.read("gates") == "" {
			t.Error("a failure was remembered")
		}
		w.write(w.file("gates"), "")
	}

	w.squash(1)
	w.build(w.countedGate(w.assignment(2)))
	w.wantGates("the next card", 1)

	w.commit(map[string]string{"bug": ""})
	w.wantFailure(w.build(w.countedGate(w.assignment(3))), job.PreflightFailed, "")
}

func TestAnotherRunnersPassSparesThePreflightOfOneThatHasRunTheGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(runs("git branch --show-current >>notes"))
	filesOf := func(a job.Assignment, commit string) job.Fingerprint {
		return a.Order.Commands.FingerprintOn(a.Repo.ID, job.SHA(w.git("rev-parse", commit+"^{tree}")))
	}
	buildOnVerifiedBase := func(issue int) {
		a := w.countedGate(w.assignment(issue))
		w.commit(map[string]string{"news": fmt.Sprint(issue)})
		a.Passes = []job.Fingerprint{filesOf(a, "main")}
		result := w.build(a)
		wantEqual(t, "what has passed", result.Passed, filesOf(a, string(result.Head)))
	}
	buildOnVerifiedBase(1)
	w.wantGates("a runner that has never run the gate", 2)
	buildOnVerifiedBase(2)
	w.wantGates("one that has", 1)
}
