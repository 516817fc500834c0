package health

import (
	"context"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
)

// Patches reads a page of a pull request's diff from GitHub. Pages are counted from 1.
func (u *Health) Patches(ctx context.Context, caller access.Caller, name forge.RepoName, pull, page int) (forge.Patches, error) {
	repo, err := u.repo(ctx, caller, name)
	if err != nil {
		return forge.Patches{}, err
	}
	return u.GitHub.Patches(ctx, repo, pull, page)
}
