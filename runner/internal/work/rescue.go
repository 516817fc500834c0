package work

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/workspace"
)

// KeepCheckpointing pushes the work in progress every so often, until stop.
func (j *Job) KeepCheckpointing(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loop sync.WaitGroup
	loop.Go(func() {
		for {
			select {
			case <-time.After(j.Host.CheckpointEvery):
			case <-ctx.Done():
				return
			}
			work, err := j.Snapshot(ctx)
			if err == nil {
				err = j.Tree.Checkpoint(ctx, j.remote(), work)
			}
			if err != nil && ctx.Err() == nil {
				j.Log.Warn("could not push a checkpoint", "error", err)
			}
		}
	})
	return func() {
		cancel()
		loop.Wait()
	}
}

// Snapshot returns the worktree's files as they are now.
func (j *Job) Snapshot(ctx context.Context) (workspace.Work, error) {
	j.Host.LearnSecrets()
	return j.Tree.Snapshot(ctx)
}

// Secure saves the work that exists only in the job's worktrees, and returns what
// is then to be done with its own. A job that goes on gets a checkpoint. Any other
// job gets a stranded branch, as does each candidate that was cut short.
func (j *Job) Secure(ctx context.Context, goesOn bool) (dispose func()) {
	dispose = j.secureTree(ctx, goesOn)
	for _, spare := range j.Spares {
		spare.secureTree(ctx, false)()
	}
	return dispose
}

func (j *Job) secureTree(ctx context.Context, goesOn bool) (dispose func()) {
	if j.Tree == nil {
		return func() {}
	}
	work, err := j.Snapshot(ctx)
	switch {
	case err != nil:
		return j.keep(ctx, err)
	case !work.Unique():
		return j.Discard(ctx)
	case work.Incomplete() != nil:
		return j.keep(ctx, work.Incomplete())
	case j.HasFailed(job.Conflict): // Markers are never pushed, and the two sides are on GitHub.
		j.SaveLocally(ctx, work)
		return j.Discard(ctx)
	}
	if goesOn {
		err := j.persist(ctx, func() error { return j.Tree.Checkpoint(ctx, j.remote(), work) })
		if err == nil {
			j.Step("saved the work as a checkpoint")
			return j.Discard(ctx)
		}
	}
	var branch string
	err = j.persist(ctx, func() (err error) {
		branch, err = j.Tree.Strand(ctx, j.remote(), work)
		return err
	})
	if err != nil {
		if ctx.Err() == nil {
			j.SaveLocally(ctx, work)
		}
		return j.keep(ctx, err)
	}
	j.Step("saved unpublished work", "branch", branch)
	return j.tell(ctx, job.Rescue{Branch: branch}, j.Discard(ctx))
}

// Discard is for a worktree whose work is safe. It is kept after all if the rest cannot be saved.
func (j *Job) Discard(ctx context.Context) (dispose func()) {
	if err := j.saveLeftovers(ctx); err != nil {
		return j.keep(ctx, err)
	}
	return func() { j.Tree.Remove(ctx) }
}

func (j *Job) persist(ctx context.Context, push func() error) error {
	return j.Host.Service.Persist(ctx, j.Attempt, push)
}

// SaveLocally keeps work in the runner's mirror, for when it cannot be pushed.
func (j *Job) SaveLocally(ctx context.Context, work workspace.Work) {
	if where, err := j.Tree.SaveLocally(ctx, work); err == nil {
		j.Log.Info("saved work in the mirror", "where", where)
	}
}

// keep tells the card of work that could not be saved on GitHub.
func (j *Job) keep(ctx context.Context, why error) (dispose func()) {
	if ctx.Err() != nil {
		j.Log.Warn("left unsaved work for the runner's next start", "dir", j.Tree.Dir())
		return j.Tree.Leave
	}
	problem := j.Host.Secrets.Redact(fmt.Sprintf("The work could not be saved on GitHub: %s. It is kept on the runner %s, in %s.",
		AsFailure(why).Reason, j.Host.Name, j.Tree.KeptDir()))
	j.Log.Warn("kept a worktree whose work could not be pushed", "dir", j.Tree.KeptDir(), "error", why)
	return j.tell(ctx, job.Rescue{Problem: problem}, func() { j.Tree.Keep() })
}

// tell leaves the worktree for the next start if the runner stops before the
// card has heard.
func (j *Job) tell(ctx context.Context, rescue job.Rescue, dispose func()) func() {
	if err := j.Host.Service.Rescue(ctx, j.Attempt, rescue); err != nil {
		j.Log.Warn("the card was not told of the rescue", "error", err)
		if ctx.Err() != nil {
			return j.Tree.Leave
		}
	}
	return dispose
}
