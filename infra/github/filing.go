package github

import (
	"context"
	"slices"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// CreateIssue makes one try at creating a filing's issue.
func (a *App) CreateIssue(ctx context.Context, repo board.Repo, filing board.Filing) (int, error) {
	owner, name := place(repo)
	labels := append([]string{}, filing.Issue.Labels...)
	issue, _, err := a.clientFor(repo.Installation).Issues.Create(ctx, owner, name, &rest.IssueRequest{Title: &filing.Issue.Title, Body: new(filing.Body()), Labels: &labels})
	return issue.GetNumber(), unlessGone(err, reconcile.ErrOutOfReach)
}

// FindIssue looks among the App's own issues, since anyone can type a marker.
func (a *App) FindIssue(ctx context.Context, repo board.Repo, filing board.Filing) (int, error) {
	issues, err := a.OwnIssues(ctx, repo, filing.FirstTry().Add(a.Skew()))
	at := slices.IndexFunc(issues, func(issue forge.OwnIssue) bool { return filing.Made(issue.Body) })
	if at < 0 {
		return 0, err
	}
	return issues[at].Number, nil
}
