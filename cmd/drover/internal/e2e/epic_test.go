package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
)

func TestDispatchedEpicShowsOnlyTheSubIssuesInScope(t *testing.T) {
	const sibling = "acme/classified"
	w := newWorld(t)
	w.addRepo(sibling, map[string]string{policyPath: plainPolicy})
	w.up(w.recording())
	m := w.manager()
	m.do("dispatch", repo, "Everything", "--kind", "epic")
	m.shelve(repo, "Own work", "own.txt")
	m.shelve(sibling, "Classified work", "lib.txt")
	check(w.maintainer.AddSubIssue(repo, 1, 2))
	other := map[string]int64{"sub_issue_id": must(w.maintainer.Issue(sibling, 1)).GetID()}
	check(w.maintainer.Do(http.MethodPost, fmt.Sprintf("/repos/%s/issues/1/sub_issues", repo), other, nil))

	m.do("card", repo+"#1", "approve")
	w.awaitLane(2, board.InReview)
	w.expectText("the epic", m.do("card", repo+"#1"), "Sub-issues:", "Own work", "Classified work", "does not cover acme/classified#1")
	confined := manager{w, w.newToken("confined", access.RoleRead, repo)}
	if _, answer := confined.send(http.MethodGet, "/api/v1/cards/"+repo+"/1", ""); strings.Contains(strings.ToLower(answer), "classified") || !strings.Contains(answer, "Own work") {
		t.Errorf("a token for %s alone reads %s", repo, answer)
	}
}

func TestEpicFollowsSubIssuesThatAreAddedAndRemoved(t *testing.T) {
	w := newWorld(t)
	w.up(w.recording())
	epic := must(w.maintainer.OpenIssue(repo, "Everything", "All of it.", "epic", "backlog"))
	w.awaitLane(epic, board.Backlog)
	first := must(w.maintainer.OpenIssue(repo, "First", issueText("first.txt")))
	check(w.maintainer.AddSubIssue(repo, epic, first))
	w.command(epic, "/drover approve", "+1")
	w.awaitNext(epic, "0 of 1 done")

	late := must(w.maintainer.OpenIssue(repo, "Late", issueText("late.txt")))
	w.awaitPull(first)
	w.settle()
	check(w.maintainer.AddSubIssue(repo, epic, late))
	w.awaitStatus(epic, "0 of 2 done", fmt.Sprintf("does not cover `#%d`", late))
	w.land(first)
	w.awaitNext(epic, "1 of 2 done")

	w.settle()
	check(w.maintainer.RemoveSubIssue(repo, epic, late))
	w.awaitNext(epic, "in case a sub-issue is yet to be added: 1 of 1 done")
}
