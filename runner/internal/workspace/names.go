package workspace

import (
	"context"

	"github.com/drover/drover/app/job"
)

// Written lists the files that a commit adds or changes, against an earlier one.
func (t *Tree) Written(ctx context.Context, from, to job.SHA) ([]string, error) {
	listing, err := t.mirror().git.run(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", string(from), string(to))
	return records(listing), err
}
