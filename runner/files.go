package runner

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/message"
	"github.com/drover/drover/runner/internal/workspace"
)

// baseFacts is what a job reads from the base, once for all of its worktrees.
type baseFacts struct {
	// blobs has the id of each file, by path.
	blobs map[string]job.SHA
	// guess has the policy's commands, with those that are auto detected.
	guess gate.Plan
	style message.Style
}

func (a *attempt) readBase(ctx context.Context) error {
	var reading errgroup.Group
	reading.Go(func() error { return a.readStyle(ctx) })
	reading.Go(func() (err error) {
		a.base.blobs, err = a.tree.Blobs(ctx, a.tree.Base())
		if err != nil {
			return err
		}
		files, err := gateFiles(ctx, a.tree, a.tree.Base(), a.base.blobs)
		a.base.guess = gate.Resolve(a.Order.Commands, files)
		return err
	})
	return reading.Wait()
}

// currentPlan has what a coder has worked out in place of the guess.
func (a *attempt) currentPlan() gate.Plan { return a.base.guess.With(a.Discovery.Found) }

// commitFiles reads what a commit says about setup and the gate.
func commitFiles(ctx context.Context, tree *workspace.Tree, commit job.SHA) (gate.Files, error) {
	blobs, err := tree.Blobs(ctx, commit)
	if err != nil {
		return nil, err
	}
	return gateFiles(ctx, tree, commit, blobs)
}

func gateFiles(ctx context.Context, tree *workspace.Tree, commit job.SHA, blobs map[string]job.SHA) (gate.Files, error) {
	return gate.Load(slices.Sorted(maps.Keys(blobs)), func(paths []string) (map[string][]byte, error) {
		return tree.ReadFiles(ctx, commit, paths)
	})
}
