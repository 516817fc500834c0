package github

import (
	"context"
	"fmt"
	"net/http"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// IssueState reads how an issue or a pull request stands. Only an issue has an ID.
func (a *App) IssueState(ctx context.Context, repo board.Repo, number int) (reconcile.IssueState, error) {
	var query struct {
		Repository *struct {
			blockerRepo
			Found *struct {
				Type  string `graphql:"__typename"`
				Issue struct {
					blockingIssue
					ID forge.IssueID `graphql:"databaseId"`
				} `graphql:"... on Issue"`
				Pull struct {
					PullState forge.PullState `graphql:"pullState: state"`
				} `graphql:"... on PullRequest"`
			} `graphql:"issueOrPullRequest(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(number)
	if err := a.clientFor(repo.Installation).graph.Query(ctx, &query, variables); err != nil {
		return reconcile.IssueState{}, err
	}
	if query.Repository == nil || !query.Repository.is(repo) {
		return reconcile.IssueState{}, reconcile.ErrOutOfReach
	}
	state := reconcile.IssueState{State: board.BlockerMissing, Public: !query.Repository.IsPrivate}
	if found := query.Repository.Found; found != nil && found.Type == "Issue" {
		state.ID, state.State = found.Issue.ID, found.Issue.fact().State
	} else if found != nil {
		state.State = pullAsBlocker[found.Pull.PullState]
	}
	return state, nil
}

func blockedByPath(repo board.Repo, number int) string {
	return fmt.Sprintf("repos/%s/issues/%d/dependencies/blocked_by", repo.Name, number)
}

// errNoDependencies is a 404, which is also how an older Enterprise Server answers.
var errNoDependencies = &reconcile.Refusal{Message: "there is no such issue, or this server has no dependencies"}

// BlockedBy lists an issue's own dependencies, which fit on one page.
func (a *App) BlockedBy(ctx context.Context, repo board.Repo, number int) (ids []forge.IssueID, err error) {
	issues, _, err := get[[]*rest.Issue](ctx, a.clientFor(repo.Installation), blockedByPath(repo, number)+"?per_page=100")
	for _, issue := range issues {
		ids = append(ids, forge.IssueID(issue.GetID()))
	}
	return ids, unlessGone(err, errNoDependencies)
}

// AddBlocker writes a dependency.
func (a *App) AddBlocker(ctx context.Context, repo board.Repo, number int, blocker forge.IssueID) error {
	err := send(ctx, a.clientFor(repo.Installation), http.MethodPost, blockedByPath(repo, number), map[string]forge.IssueID{"issue_id": blocker})
	if says(err, "already been taken") {
		return nil
	}
	return unlessGone(err, errNoDependencies)
}

// RemoveBlocker deletes a dependency.
func (a *App) RemoveBlocker(ctx context.Context, repo board.Repo, number int, blocker forge.IssueID) error {
	c := a.clientFor(repo.Installation)
	request, err := c.NewRequest(http.MethodDelete, fmt.Sprintf("%s/%d", blockedByPath(repo, number), blocker), nil)
	if err == nil {
		_, err = c.Do(ctx, request, nil)
	}
	return unlessGone(err, nil)
}
