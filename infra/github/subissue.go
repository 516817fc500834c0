package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// Children reads an issue's sub-issues, of which GitHub allows 100. It has a query
// of its own, because an older Enterprise Server refuses any that names them.
func (a *App) Children(ctx context.Context, repo board.Repo, number int) ([]board.Child, error) {
	var query struct {
		Repository struct {
			Issue struct {
				Summary   struct{ Total int } `graphql:"subIssuesSummary"`
				SubIssues struct {
					Nodes []*struct {
						blockingIssue
						writingNode
					}
				} `graphql:"subIssues(first: 100)"`
			} `graphql:"issue(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(number)
	err := a.clientFor(repo.Installation).graph.Query(ctx, &query, variables)
	if lacksField(err) {
		return a.plannedChildren(ctx, repo, number)
	}

	var children []board.Child
	issue := query.Repository.Issue
	for _, node := range issue.SubIssues.Nodes {
		if node != nil {
			child := board.Child{Blocker: node.fact(), Writing: node.writing()}
			child.Secret = node.Repository.IsPrivate && child.Key.Repo != repo.ID
			children = append(children, child)
		}
	}
	// The summary counts those that the list may hide.
	if issue.Summary.Total > len(children) {
		children = append(children, board.Child{Blocker: board.Blocker{State: board.BlockerUnreadable}})
	}
	return children, err
}

// plannedChildren stands in for sub-issues on a server that has none. The issues
// that the App has filed for a plan name their parent in their first line.
func (a *App) plannedChildren(ctx context.Context, repo board.Repo, parent int) ([]board.Child, error) {
	bot, err := a.readBot(ctx)
	if err != nil {
		return nil, err
	}
	issues, _, err := a.listIssues(ctx, repo, rest.IssueListByRepoOptions{State: "all", Creator: string(bot), Direction: "asc"})
	var children []board.Child
	for _, issue := range issues {
		if issue.IsPullRequest() || !board.IsPlannedUnder(issue.GetBody(), parent) {
			continue
		}
		node := blockingIssue{
			Number:      issue.GetNumber(),
			State:       githubv4.IssueState(strings.ToUpper(issue.GetState())),
			StateReason: githubv4.IssueStateReason(strings.ToUpper(issue.GetStateReason())),
			Repository:  blockerRepo{repoIdentity: repoIdentity{DatabaseID: repo.ID, NameWithOwner: repo.Name}},
		}
		writing := forge.Writing{Body: issue.GetBody(), By: bot, At: issue.GetCreatedAt().Time, Ours: true}
		children = append(children, board.Child{Blocker: node.fact(), Writing: writing})
	}
	return children, err
}

// openIssue names the parent in the same call, so that no crash leaves an orphan.
func (w writer) openIssue(ctx context.Context, write forge.OpenIssue) (forge.OpenedIssue, error) {
	request, err := w.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/issues", w.repo.Name), struct {
		Title  string        `json:"title"`
		Body   string        `json:"body"`
		Labels forge.Labels  `json:"labels,omitempty"`
		Parent forge.IssueID `json:"parent_issue_id,omitempty"`
	}{write.Title, write.Body, write.Labels, write.Parent})
	var opened forge.OpenedIssue
	if err == nil {
		_, err = w.Do(ctx, request, &opened)
	}
	if write.Parent == 0 { // With a parent, a 404 may be about that.
		err = unlessGone(err, reconcile.ErrOutOfReach)
	}
	return opened, err
}

// listSlack is how far back Drover looks for an issue that it may have filed already. That allows for a clock that is
// off, or has been.
//
//drover:limit service
const listSlack = time.Hour

// OwnIssues gives those that the App has opened since a time by GitHub's clock. It lists them,
// because GitHub's search lags.
func (a *App) OwnIssues(ctx context.Context, repo board.Repo, since time.Time) (own []forge.OwnIssue, err error) {
	bot, err := a.readBot(ctx)
	if err != nil {
		return nil, err
	}
	issues, _, err := a.listIssues(ctx, repo, rest.IssueListByRepoOptions{State: "all", Creator: string(bot), Since: since.Add(-listSlack)})
	for _, issue := range issues {
		if !issue.IsPullRequest() {
			own = append(own, forge.OwnIssue{OpenedIssue: forge.OpenedIssue{Number: issue.GetNumber(), ID: forge.IssueID(issue.GetID())}, Body: issue.GetBody()})
		}
	}
	return own, err
}
