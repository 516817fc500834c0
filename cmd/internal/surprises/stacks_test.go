package surprises

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

// stackOn opens a pull request into the branch of the card that was proposed last.
func (w *world) stackOn(branch string) (pull int) {
	below := board.Key{Number: w.issue}.Branch()
	check(w.maintainer.Do("POST", "/repos/"+repo+"/git/refs", map[string]string{"ref": "refs/heads/" + branch, "sha": w.head}, nil))
	must(w.maintainer.Push(repo, branch, "Add more", hub.Files{"more.md": "\n"}))
	return must(w.maintainer.OpenPull(repo, branch, below, "Add more", ""))
}

func (w *world) expectOpenIntoMain(number int) {
	w.Helper()
	if pull := must(w.maintainer.Pull(repo, number)); pull.GetState() != "open" || pull.GetBase().GetRef() != "main" {
		w.Fatalf("#%d is %s, into %s", number, pull.GetState(), pull.GetBase().GetRef())
	}
}

func TestDeletingABranchClosesNoPullRequestIntoIt(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.propose()
	above := w.stackOn("more")
	w.green()
	w.expectMerged()
	w.expectOpenIntoMain(above)
}

func TestAPullRequestInGitHubsOwnStackIsMergedAlone(t *testing.T) {
	w := newWorld(t, autoMerge)
	w.propose()
	above := w.stackOn("more")
	check(w.maintainer.Stack(repo, w.pull, above))
	w.green()
	w.expectMerged()
	w.expectOpenIntoMain(above)
}

func TestAPullRequestInGitHubsOwnStackGoesThroughTheQueue(t *testing.T) {
	w := newWorld(t, autoMerge)
	check(w.hub.SetRules(repo, "main", hub.Rules{MergeQueue: true}))
	w.propose()
	check(w.maintainer.Stack(repo, w.pull, w.stackOn("more")))
	w.green()
	w.expectMerged()
}

func TestAPullRequestThatClosedWithItsBaseIsReopened(t *testing.T) {
	w := newWorld(t, byHand)
	w.propose()
	below := board.Key{Number: w.issue}.Branch()
	dependent := must(w.maintainer.OpenIssue(repo, "Add more", "Depends on #1", "ready"))
	above := w.stackOn(board.Key{Number: dependent}.Branch())
	w.poll(2)
	check(w.maintainer.Merge(repo, w.pull, "squash"))
	check(w.maintainer.DeleteBranch(repo, below))
	w.poll(3)
	w.expectOpenIntoMain(above)
	if _, err := w.maintainer.Commit(repo, below); err == nil {
		t.Error("the deleted branch is back")
	}
}

func TestAnUnknownBaseListsTheBranches(t *testing.T) {
	w := newWorld(t, autoMerge)
	must(w.maintainer.Push(repo, "release/1", "Release", hub.Files{"version": "1"}))
	w.issue = must(w.maintainer.OpenIssue(repo, "Backport", "It is needed there.", "ready", "base:release/2"))
	w.poll(1)
	w.expectComments("`release/1`", 1)
}
