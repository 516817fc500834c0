package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
)

const noCI = "ci: false\nmerge: {auto: true}\n"

func TestChangesThatFailTogetherNeverBothMerge(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.setPolicy("gate: test ! -e a.md || test ! -e b.md\n" + noCI)
		w.up(nil, "--slots", "2")
		numbers := []int{w.file("a.md", "merge-hold"), w.file("b.md", "merge-hold")}
		for _, number := range numbers {
			w.awaitNext(number, "remove the `merge-hold` label")
		}

		// Both have a passing gate on the present base, and are let go together.
		w.hub.HoldDeliveries()
		for _, number := range numbers {
			check(w.maintainer.Unlabel(repo, number, "merge-hold"))
		}
		w.hub.ReleaseDeliveries()
		merged := 0
		for _, number := range numbers {
			card := w.await(number, "is done or blocked", func(c query.Card) bool { return c.Lane == board.Done || c.Blocked != nil })
			if card.Lane == board.Done {
				merged++
			} else if card.Blocked.Class != rule.BlockMergedState {
				w.Errorf("the other card is blocked by %+v", card.Blocked)
			}
		}
		if merged != 1 {
			w.Errorf("%d of the two were merged", merged)
		}
	})
}

func TestBaseThatMovesJustBeforeTheMerge(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + noCI)
	w.up(nil)
	lastLook := w.hub.Inject(hub.Fault{Times: 1, Block: true, Match: func(c hub.Call) bool {
		return c.Method == http.MethodGet && strings.HasSuffix(c.Path, "/git/ref/heads/main")
	}})
	number := w.file("notes.md")
	<-lastLook.Reached()
	must(w.maintainer.Push(repo, "main", "Break it", hub.Files{"broken": "\n"}))
	lastLook.Release()
	w.awaitBlock(number, rule.BlockMergedState)

	must(w.maintainer.Push(repo, "main", "Mend it", hub.Files{"broken": hub.Deleted}))
	w.expectDone(number)
}

func TestProtectedPathsWaitForAPerson(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + noCI)
	w.up(nil)
	w.awaitNext(w.file("docs/CODEOWNERS"), "`docs/CODEOWNERS`, which is protected")
	w.awaitNext(w.file(".github/notes.md"), "which is protected")
}

func TestConflictUnderSignedCommitsAndAStrictRule(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(autoMerge)
	check(w.hub.SetRules(repo, "**", hub.Rules{Signatures: true}))
	check(w.hub.SetRules(repo, "main", hub.Rules{Signatures: true, Strict: true, RequiredChecks: []string{"test"}, Bypass: []string{"maintainer"}}))
	w.up(nil)
	number := w.file("notes.md")
	pull := w.awaitPull(number)
	w.awaitNext(number, "`test` to finish")

	must(w.maintainer.Push(repo, "main", "The same file", hub.Files{"notes.md": "A person's notes\n"}))
	pull = w.awaitNewHead(pull)
	if commit := must(w.maintainer.Commit(repo, pull.GetHead().GetSHA())); len(commit.Parents) != 2 || !commit.GetCommit().GetVerification().GetVerified() {
		t.Errorf("the commit that settles the conflict is %v", commit)
	}

	// Being behind costs nothing until the rule is all that stands in the way.
	must(w.maintainer.Push(repo, "main", "Another file", hub.Files{"other.md": "\n"}))
	w.expectJobs(number, 2)
	if now := must(w.maintainer.Pull(repo, pull.GetNumber())); now.GetHead().GetSHA() != pull.GetHead().GetSHA() {
		t.Error("the branch was updated before anything needed it")
	}
	w.report(pull.GetHead().GetSHA(), "success")
	w.report(w.awaitNewHead(pull).GetHead().GetSHA(), "success")
	w.expectDone(number)
	w.expectText("the file", must(w.maintainer.File(repo, "", "notes.md")), "A person's notes", "scripted coder")

	var refs []struct{ Ref string }
	check(w.maintainer.Do(http.MethodGet, "/repos/acme/app/git/matching-refs/drover", nil, &refs))
	if len(refs) > 0 {
		t.Errorf("scratch refs are left: %v", refs)
	}
}

// queuedBranch is empty while the merge queue is.
func (w *world) queuedBranch() string {
	for _, name := range must(w.maintainer.Branches(repo)) {
		if strings.HasPrefix(name, "gh-readonly-queue/") {
			return name
		}
	}
	return ""
}

func TestHoldTakesAPullRequestOutOfTheQueue(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(autoMerge)
	check(w.hub.SetRules(repo, "main", hub.Rules{MergeQueue: true, RequiredChecks: []string{"test"}}))
	w.up(nil)
	number := w.file("notes.md")
	pull := w.awaitPull(number)
	w.report(pull.GetHead().GetSHA(), "success")
	w.awaitNext(number, "Waiting for the merge queue")

	check(w.maintainer.Label(repo, pull.GetNumber(), "merge-hold"))
	w.until("the queue is empty", func() bool { return w.queuedBranch() == "" })

	check(w.maintainer.Unlabel(repo, pull.GetNumber(), "merge-hold"))
	w.until("the queue has it again", func() bool { return w.queuedBranch() != "" })
	w.report(w.queuedBranch(), "success")
	w.expectDoneOnce(number)
}
