package workspace

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/folder"
)

// siblingsDir holds the other repositories that a job's coders may read. They share
// nothing with a mirror and end with the worktree, so no other job can come by them.
const siblingsDir = "siblings"

// CheckOutSibling writes the newest files of a repository's default branch beside the worktree, and returns where.
func (t *Tree) CheckOutSibling(ctx context.Context, remote Remote, sibling job.Repository) (dir string, err error) {
	if !filepath.IsLocal(sibling.Name) {
		return "", fmt.Errorf("%q is no repository's name", sibling.Name)
	}
	dir = t.path(siblingsDir, sibling.Name)
	if err := folder.Remove(dir); err != nil { // An earlier try may have left half of it.
		return "", err
	}
	reader, err := t.reader(ctx, newGit(t.path()), remote)
	if err != nil {
		return "", err
	}
	return dir, reader.do(ctx, "clone", "--quiet", "--depth=1", "--no-tags", "--template=", "--", sibling.CloneURL, dir)
}

func (t *Tree) removeSiblings() {
	if err := folder.Remove(t.path(siblingsDir)); err != nil {
		t.log.Warn("could not remove a job's siblings", "error", err)
	}
}
