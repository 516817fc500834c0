package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

const workflowWithSecret = `name: CI
on: [push, create]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: ./test.sh
        env:
          TOKEN: ${{ secrets.NPM_TOKEN }}
`

func TestAStrangersIssueWaitsBeforeCI(t *testing.T) {
	w := newWorld(t)
	must(w.maintainer.Push(repo, "main", "Add CI", hub.Files{".github/workflows/ci.yml": workflowWithSecret}))
	expectNoBranch := func() {
		t.Helper()
		if branches := must(w.maintainer.Branches(repo)); !slices.Equal(branches, []string{"main"}) {
			t.Fatalf("CI has seen the branches %v", branches)
		}
	}
	awaitHeld := func(number int) query.Card {
		t.Helper()
		card := w.await(number, "holds its work", func(card query.Card) bool { return card.Held != nil })
		w.awaitStatus(number, "`NPM_TOKEN`", card.Held.Diff)
		w.later()
		w.later()
		return card
	}

	// Work that is stopped halfway is saved, but on no branch.
	w.serveWithSignIn()
	w.run(w.halfway(), "--checkpoint-every=200ms")
	number := must(w.outsider.OpenIssue(repo, "Add notes", issueText("notes.md")))
	check(w.maintainer.Label(repo, number, "ready"))
	w.until("there is a checkpoint", func() bool { return w.hasFile(job.CheckpointRef(number), "half.md") })
	w.command(number, "/drover block Not now.", "+1")
	w.awaitStatus(number, "refs/drover/stranded/issue-1-", "which no CI sees")
	expectNoBranch()

	w.runner.kill()
	w.run(coder.Script{{Steps: []coder.Step{{Improvise: true}}}})
	w.command(number, "/drover retry", "+1")
	built := awaitHeld(number)
	expectNoBranch()
	if !strings.HasSuffix(built.Held.Diff, "..."+string(built.Held.Commit)) || !w.hasFile(string(built.Held.Commit), "notes.md") {
		t.Fatalf("the card holds %+v", built.Held)
	}
	w.signedInAs("maintainer").open(w.url+"/cards/acme/app/1", nil, http.StatusOK, built.Held.Diff, "<code>NPM_TOKEN</code>", `value="approve"`)
	w.command(number, "/drover approve", "+1")
	pull := w.awaitPull(number)
	if head := pull.GetHead().GetSHA(); head != string(built.Held.Commit) {
		t.Fatalf("%s was approved, and the pull request has %s", built.Held.Commit, head)
	}

	// A round reads the same text, so its commit waits too.
	w.command(number, "/drover fix Add `more.md` too.", "+1")
	fixed := awaitHeld(number)
	if head := w.awaitPull(number).GetHead().GetSHA(); head != pull.GetHead().GetSHA() {
		t.Fatalf("the round has moved the branch to %s", head)
	}
	m := w.manager()
	m.refused("has changed", "card", repo+"#1", "approve", "--revision", string(built.Revision))
	w.expectText("the card", m.do("card", repo+"#1"), "written by outsider", fixed.Held.Diff)
	m.do("card", repo+"#1", "approve", "--revision", string(fixed.Revision))
	if head := w.awaitNewHead(pull).GetHead().GetSHA(); head != string(fixed.Held.Commit) {
		t.Fatalf("%s was approved, and the pull request has %s", fixed.Held.Commit, head)
	}
	check(w.maintainer.Merge(repo, pull.GetNumber(), "squash"))
	w.awaitLane(number, board.Done)
}
