package e2e

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

func (w *world) fileAfter(name, dependencies string) int {
	return must(w.maintainer.OpenIssue(repo, "Add "+name, "Depends on "+dependencies+"\n\n"+issueText(name), "ready"))
}

func TestDependentsWaitForTheirBlockers(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.addRepo("acme/lib", nil)
		w.up(nil)
		plain := must(w.maintainer.OpenIssue("acme/lib", "No card", ""))
		blocker := w.file("a.md")
		dependent := must(w.maintainer.OpenIssue(repo, "Change a.md", "Depends on acme/lib#1\n\nChange it.\n\nDone when:\n- It shall differ.\n\nFiles: a.md"))
		check(w.maintainer.AddBlocker(repo, dependent, repo, blocker))
		check(w.maintainer.Label(repo, dependent, "ready"))
		w.awaitNext(dependent, "acme/lib#1 and #1")

		w.land(blocker)
		w.awaitNext(dependent, "Waiting for acme/lib#1, ")
		check(w.maintainer.CloseNotPlanned("acme/lib", plain))
		w.expectText("the block", w.awaitBlock(dependent, rule.BlockDependency).Blocked.Reason, "not planned")
		check(w.maintainer.Reopen("acme/lib", plain))
		check(w.maintainer.Close("acme/lib", plain))
		w.land(dependent)
	})
}

// TestAFirstDependencyInReview adds it on GitHub, where that changes neither issue's text or time.
func TestAFirstDependencyInReview(t *testing.T) {
	testenv.Costly(t)
	story := func(w *world, flags ...string) {
		blocker := must(w.maintainer.OpenIssue(repo, "Comes first", ""))
		w.serve(flags...)
		w.run(nil)
		number := w.file("a.md")
		pull := w.awaitPull(number)
		w.awaitNext(number, "merge")
		w.settle()
		check(w.maintainer.AddBlocker(repo, number, repo, blocker))
		w.awaitNext(number, "It depends on #1, ")
		w.awaitStatus(number, "which should be done first.")

		w.report(pull.GetHead().GetSHA(), "success")
		w.setPolicy(autoMerge)
		w.awaitNext(number, "Waiting for #1, on which it depends")

		check(w.hub.SetRules(repo, "main", hub.Rules{MergeQueue: true, RequiredChecks: []string{"test"}}))
		check(w.maintainer.Close(repo, blocker))
		w.awaitNext(number, "Waiting for the merge queue")

		late := must(w.maintainer.OpenIssue(repo, "Comes first too", ""))
		w.settle()
		check(w.maintainer.AddBlocker(repo, number, repo, late))
		w.until("the queue is empty", func() bool { return w.queuedBranch() == "" })
	}
	t.Run("webhooks", func(t *testing.T) { story(newWorld(t)) })
	t.Run("polling", func(t *testing.T) {
		w := newWorld(t)
		w.hub.SetWebhookURL("")
		story(w, "--webhook-secret", "", "--poll", "200ms")
	})
}

func TestUnreadableBlockersAndCycles(t *testing.T) {
	w := newWorld(t)
	must(w.hub.AddRepo(hub.Repo{Name: "globex/secret", Files: hub.Files{"README.md": "\n"}}))
	check(w.hub.Grant("globex/secret", "maintainer", hub.Write))
	must(w.maintainer.OpenIssue("globex/secret", "Hidden", ""))
	w.serve()
	one, two, three := w.fileAfter("a.md", "#2"), w.fileAfter("b.md", "#3"), w.fileAfter("c.md", "#1")
	named, native := w.fileAfter("d.md", "globex/secret#1"), w.file("e.md")
	check(w.maintainer.AddBlocker(repo, native, "globex/secret", 1))

	for number, path := range map[int]string{one: "#1 → #2 → #3 → #1", two: "#2 → #3 → #1 → #2", three: "#3 → #1 → #2 → #3"} {
		w.expectText("the block", w.awaitBlock(number, rule.BlockCycle).Blocked.Reason, path)
	}
	w.expectText("the block", w.awaitBlock(named, rule.BlockDependency).Blocked.Reason, "globex/secret#1", "cannot read")
	w.expectText("the block", w.awaitBlock(native, rule.BlockDependency).Blocked.Reason, "a private repository")

	check(w.maintainer.Edit(repo, three, issueText("c.md")))
	w.awaitLane(one, board.Ready)
}

func TestReleaseAtReview(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + noCI + "ready: {after: review}\n")
	w.up(nil)
	ordinary, foundation := w.file("a.md", "merge-hold"), w.file("b.md", "merge-hold", "foundation")
	early, late := w.fileAfter("c.md", "#1"), w.fileAfter("d.md", "#2")
	w.awaitPull(foundation)
	w.awaitPull(early)
	w.awaitNext(early, "stacked on #1") // to be merged, and not to be built
	w.expectJobs(late, 0)

	check(w.maintainer.Unlabel(repo, ordinary, "merge-hold"))
	w.expectDone(early)
}

func TestCapsOverlapAndBackPressure(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.setPolicy(plainPolicy + "limits: {builds: 2, in_review: 2, daily_runs: 3}\n")
		w.up(w.held(), "--slots", "4")
		first := w.file("docs/a.md")
		w.awaitLane(first, board.InProgress)
		overlapping := w.file("docs/")
		w.awaitNext(overlapping, "other builds that change `docs/`")
		second := w.file("b.md")
		w.awaitLane(second, board.InProgress)
		last := w.file("c.md")
		w.awaitNext(last, "2 builds at a time")

		w.operate("pause") // so that both are in review before the next is weighed
		w.release()
		w.awaitPull(first)
		w.awaitPull(second)
		w.operate("resume")
		w.awaitNext(overlapping, "limit of 2 in review")

		w.land(first)
		w.awaitPull(overlapping)
		w.awaitNext(last, "its 3 runs for today")
	})
}

func TestReadyGateLooksAtTheRepository(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + strictGate)
	w.serve()
	const text = "Change them.\n\nDone when:\n- They shall differ.\n\nFiles:\n- README.md\n- .github/*.yml\n- go.sum (new)\n- a.go (new)\n- b.go (new)\n"
	number := must(w.maintainer.OpenIssue(repo, "Wide", text+"- gessed.go\n", "ready"))
	w.expectText("the block", w.awaitBlock(number, rule.BlockSpec).Blocked.Reason, "lists 5 files", "`size:large`", "`gessed.go` does not exist", "`(new)`")

	check(w.maintainer.Edit(repo, number, text+"- guessed.go (new)\n"))
	check(w.maintainer.Label(repo, number, "size:large"))
	w.awaitLane(number, board.Ready)
}
