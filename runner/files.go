package runner

import (
	"context"
	"maps"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/workspace"
)

// commitFiles reads what a commit says about setup and the gate.
func commitFiles(ctx context.Context, tree *workspace.Tree, commit job.SHA) (gate.Files, error) {
	blobs, err := tree.Blobs(ctx, commit)
	if err != nil {
		return nil, err
	}
	return gate.Load(slices.Sorted(maps.Keys(blobs)), func(paths []string) (map[string][]byte, error) {
		return tree.ReadFiles(ctx, commit, paths)
	})
}
