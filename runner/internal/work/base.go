package work

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/message"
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
		files, err := gate.Load(slices.Sorted(maps.Keys(j.Base.Blobs)), func(paths []string) (map[string][]byte, error) {
			return j.Tree.ReadFiles(ctx, j.Tree.Base(), paths)
		})
		j.Base.guess = gate.Resolve(j.Order.Commands, files)
		return err
	})
	return reading.Wait()
}

// CurrentPlan has what a coder has worked out in place of the guess.
func (j *Job) CurrentPlan() gate.Plan { return j.Base.guess.With(j.Discovery.Found) }
