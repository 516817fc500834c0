package github

import (
	"path/filepath"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/infra/sim/hub"
)

func TestAPlanKnowsItsIssuesOnAServerWithoutSubIssues(t *testing.T) {
	apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
	app, ctx := apps[0], t.Context()
	repo := need(app.Repositories(ctx, id))[0]
	github.SetQuirks(hub.Quirks{OldServer: true})
	sure(github.Grant("acme/app", "maintainer", hub.Write))
	person := github.As("maintainer")
	plan := board.Key{Repo: repo.ID, Number: need(person.OpenIssue("acme/app", "Plan", ""))}
	parent := forge.IssueID(need(person.Issue("acme/app", plan.Number)).GetID())
	for _, body := range []string{"<!-- drover:part-of-1 a -->", "<!-- drover:part-of-1 b -->", "<!-- drover:part-of-12 a -->"} {
		need(app.Apply(ctx, repo, plan, forge.OpenIssue{Title: "Part", Body: body, Labels: forge.Labels{}, Parent: parent}))
	}
	need(person.OpenIssue("acme/app", "A person's", "<!-- drover:part-of-1 c -->"))
	sure(person.Close("acme/app", 3))

	children, err := app.Children(ctx, repo, plan.Number)
	if err != nil || len(children) != 2 {
		t.Fatalf("the children are %+v (%v)", children, err)
	}
	for i, state := range []board.BlockerState{board.BlockerOpen, board.BlockerDone} {
		if child := children[i]; child.Key != (board.Key{Repo: repo.ID, Number: i + 2}) || child.State != state || !child.Ours {
			t.Errorf("child %d is %+v", i, child)
		}
	}
}
