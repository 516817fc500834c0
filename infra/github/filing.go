package github

import (
	"context"
	"slices"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/reconcile"
)

// CreateIssue makes one try at creating a filing's issue.
func (a *App) CreateIssue(ctx context.Context, repo board.Repo, filing board.Filing) (int, error) {
	owner, name := place(repo)
	labels := append([]string{}, filing.Issue.Labels...)
	issue, _, err := a.clientFor(repo.Installation).Issues.Create(ctx, owner, name, &rest.IssueRequest{Title: &filing.Issue.Title, Body: new(filing.Body()), Labels: &labels})
	return issue.GetNumber(), unlessGone(err, reconcile.ErrOutOfReach)
}

// clockSkew allows for a clock that differs from GitHub's.
const clockSkew = time.Hour

// FindIssue looks among the App's own issues, since anyone can type a marker. It
// lists them, because GitHub's search lags.
func (a *App) FindIssue(ctx context.Context, repo board.Repo, filing board.Filing) (int, error) {
	bot, err := a.readBot(ctx)
	if err != nil {
		return 0, err
	}
	issues, _, err := a.listIssues(ctx, repo, rest.IssueListByRepoOptions{State: "all", Creator: string(bot), Since: filing.SentAt.Add(-clockSkew)})
	at := slices.IndexFunc(issues, func(issue *rest.Issue) bool { return !issue.IsPullRequest() && filing.Made(issue.GetBody()) })
	if at < 0 {
		return 0, err
	}
	return issues[at].GetNumber(), nil
}
