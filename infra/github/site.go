package github

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/setup"
)

// Site says where the App's GitHub is.
func (a *App) Site() setup.Site { return setup.Site(a.urls) }

// DefaultBranch reads the name of a repository's default branch.
func (a *App) DefaultBranch(ctx context.Context, repo board.Repo) (string, error) {
	owner, name := place(repo)
	found, _, err := a.clientFor(repo.Installation).Repositories.Get(ctx, owner, name)
	return found.GetDefaultBranch(), err
}
