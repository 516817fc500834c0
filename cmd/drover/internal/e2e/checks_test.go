package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
)

const autoMerge = plainPolicy + "merge: {auto: true}\n"

// proposed starts everything under a policy, and gets one card into review.
func (w *world) proposed(policy string) (number int, pull *github.PullRequest) {
	w.setPolicy(policy)
	w.up(w.recording())
	number = w.file("notes.md")
	return number, w.awaitPull(number)
}

// report is Actions reporting the check "test" on a branch or a commit.
func (w *world) report(ref, conclusion string) {
	check(w.hub.ReportCheck(repo, ref, hub.Check{Name: "test", Conclusion: conclusion}))
}

// awaitNewHead waits until a pull request has moved on from the head that it had.
func (w *world) awaitNewHead(pull *github.PullRequest) (moved *github.PullRequest) {
	w.Helper()
	w.until("the pull request has a new head", func() bool {
		moved = must(w.maintainer.Pull(repo, pull.GetNumber()))
		return moved.GetHead().GetSHA() != pull.GetHead().GetSHA()
	})
	return moved
}

func (w *world) awaitRerun() {
	w.Helper()
	w.until("a rerun is asked for", func() bool { return len(must(w.hub.Reruns(repo))) > 0 })
}

func (w *world) checkRuns(head, name string) []*github.CheckRun {
	return slices.DeleteFunc(must(w.maintainer.CheckRuns(repo, head)), func(run *github.CheckRun) bool { return run.GetName() != name })
}

func (w *world) expectJobs(number, want int) {
	w.Helper()
	w.settle()
	if got := count(w.card(number), board.EventQueued); got != want {
		w.Errorf("the card has had %d jobs, want %d", got, want)
	}
}

func TestRedCIIsRerunThenFixedThenMerged(t *testing.T) {
	w := newWorld(t)
	number, pull := w.proposed(autoMerge)
	w.awaitNext(number, "Waiting for CI to report")
	red := hub.Check{
		Name: "test", Conclusion: "failure", Log: "\x1b[31mwant 4, got 5\x1b[0m\n##[error]exit 1\nPost job cleanup.\n",
		Annotations: []hub.Annotation{{Path: "notes.md", Line: 1, Message: "off by one"}},
	}
	check(w.hub.ReportCheck(repo, pull.GetHead().GetSHA(), red))
	w.awaitRerun()
	w.expectJobs(number, 1)

	check(w.hub.ReportCheck(repo, pull.GetHead().GetSHA(), red))
	fixed := w.awaitNewHead(pull)
	w.expectText("the prompt", w.prompts(), "off by one", "> want 4, got 5\n")
	if strings.Contains(w.prompts(), "cleanup") {
		w.Error("the prompt has the log's clean-up")
	}

	// The old head turning green says nothing about the new one.
	w.report(pull.GetHead().GetSHA(), "success")
	w.report(fixed.GetHead().GetSHA(), "")
	w.awaitNext(number, "Waiting for `test` to finish")
	w.report(fixed.GetHead().GetSHA(), "success")
	w.expectDone(number)
	w.expectJobs(number, 2)
}

func TestFlakyCheckCostsNoCoder(t *testing.T) {
	w := newWorld(t)
	number, pull := w.proposed(autoMerge)
	w.report(pull.GetHead().GetSHA(), "failure")
	w.awaitRerun()
	w.report(pull.GetHead().GetSHA(), "success")
	w.expectDoneOnce(number)
}

func TestCheckThatIsRedOnTheBaseCostsNoCoder(t *testing.T) {
	w := newWorld(t)
	number, pull := w.proposed(plainPolicy)
	check(w.maintainer.SetStatus(repo, pull.GetBase().GetSHA(), "ci", "failure"))
	check(w.maintainer.SetStatus(repo, pull.GetHead().GetSHA(), "ci", "failure"))
	w.awaitNext(number, "`ci` fails too")

	must(w.maintainer.Push(repo, "main", "Mend the base", hub.Files{"mended.md": "\n"}))
	must(w.maintainer.File(repo, w.awaitNewHead(pull).GetHead().GetSHA(), "mended.md"))
	w.expectJobs(number, 2) // The build, and the proof of the new head.
}

func TestRoundsEndWithTheirBudget(t *testing.T) {
	w := newWorld(t)
	number, pull := w.proposed(plainPolicy + "budget: {ci_rounds: 1}\n")
	check(w.maintainer.SetStatus(repo, pull.GetHead().GetSHA(), "ci", "failure"))
	pull = w.awaitNewHead(pull)
	check(w.maintainer.SetStatus(repo, pull.GetHead().GetSHA(), "ci", "error"))
	w.expectText("the block", w.awaitBlock(number, rule.BlockBudget).Blocked.Reason, "1 CI round")

	// Neither a restart, with its sweep, nor more of the same lifts it.
	w.service.stop()
	w.serve()
	check(w.maintainer.SetStatus(repo, pull.GetHead().GetSHA(), "other", "failure"))
	must(w.maintainer.Comment(repo, number, "Hm."))
	w.expectJobs(number, 2)
	if alerts := w.botComments(number, "@maintainer"); len(alerts) != 1 {
		t.Errorf("the approver was told %d times", len(alerts))
	}

	must(w.maintainer.Comment(repo, pull.GetNumber(), "/drover retry"))
	w.awaitNewHead(pull)
}

func TestCIThatNeverRunsIsNotGreen(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(autoMerge + "timeouts: {ci: 1s}\n")
	w.up(nil)
	number := w.file("notes.md")
	card := w.awaitBlock(number, rule.BlockCI)
	pull := must(w.maintainer.Pull(repo, *card.PR))
	w.expectText("the card", card.Blocked.Reason+card.NextAction, "no CI has reported", "`ci: false`")

	check(w.hub.HoldWorkflow(repo, pull.GetHead().GetSHA(), "Deploy"))
	w.report(pull.GetHead().GetSHA(), "success")
	w.settle()
	w.awaitNext(number, "approve the run of `Deploy`")

	check(w.hub.ReportCheck(repo, pull.GetHead().GetSHA(), hub.Check{Workflow: "Deploy", Name: "deploy", Conclusion: "skipped"}))
	w.expectDoneOnce(number)
}

func TestABurstOfChecksCostsFewReads(t *testing.T) {
	w := newWorld(t)
	number, pull := w.proposed(plainPolicy)
	w.awaitNext(number, "auto-merge is off")
	w.hub.HoldDeliveries()
	for range 50 {
		w.report(pull.GetHead().GetSHA(), "success")
	}
	before, began := len(w.hub.Calls()), time.Now()
	w.hub.ReleaseDeliveries()
	check(w.hub.AwaitDeliveries(w.Context()))
	took := time.Since(began)
	w.until("the card has seen its checks", func() bool { return !strings.Contains(w.card(number).NextAction, "No CI") })
	w.settle()
	passes := 0
	for _, call := range w.hub.Calls()[before:] {
		if strings.Contains(call.Body, "userContentEdits") {
			passes++
		}
	}
	if passes > 3+int(took.Seconds()) { // Those of each second coalesce.
		t.Errorf("100 events in %s took %d passes", took, passes)
	}
}
