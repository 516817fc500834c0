package workspace

import (
	"context"
	"slices"
)

// Ignores reports whether git would leave a new file at path out of a commit. It
// does so too where it refuses to look, as beyond a link or in a submodule.
func (t *Tree) Ignores(ctx context.Context, path string) (bool, error) {
	const refused = 128
	_, ignored, err := t.collector(t.index()).test(ctx, "check-ignore", "--quiet", "--", path)
	if exitStatus(err) == refused {
		return true, nil
	}
	return ignored, err
}

// Leftovers lists what differs from the checkout and is not ignored. A folder
// that is wholly new stands for its files, and ends in a slash.
func (t *Tree) Leftovers(ctx context.Context) ([]string, error) {
	out, err := t.collector(t.index()).run(ctx, "ls-files", "-z", "--modified", "--others", "--directory", "--no-empty-directory", "--exclude-standard")
	return slices.Compact(slices.Sorted(slices.Values(records(out)))), err
}
