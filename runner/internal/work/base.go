package work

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

// BaseFacts is what a job reads from the base, once for all of its worktrees.
type BaseFacts struct {
	// Blobs has the id of each file, by path.
	Blobs map[string]job.SHA
	// guess has the policy's commands, with those that are auto detected.
	guess gate.Plan
	style message.Style
}

func (j *Job) readBase(ctx context.Context) error {
	var reading errgroup.Group
	reading.Go(func() error { return j.readStyle(ctx) })
	reading.Go(func() (err error) {
		j.Base.Blobs, err = j.Tree.Blobs(ctx, j.Tree.Base())
		if err != nil {
			return err
		}
		files, err := gateFiles(ctx, j.Tree, j.Tree.Base(), j.Base.Blobs)
		j.Base.guess = gate.Resolve(j.Order.Commands, files)
		return err
	})
	return reading.Wait()
}

// CurrentPlan has what a coder has worked out in place of the guess.
func (j *Job) CurrentPlan() gate.Plan { return j.Base.guess.With(j.Discovery.Found) }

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
