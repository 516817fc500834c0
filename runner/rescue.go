package runner

import (
	"context"
	"fmt"
	"sync"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/workspace"
)

// keepCheckpointing pushes the work in progress every so often, until stop.
func (a *attempt) keepCheckpointing(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loop sync.WaitGroup
	loop.Go(func() {
		for wait(ctx, a.runner.config.CheckpointEvery) {
			work, err := a.snapshot(ctx)
			if err == nil {
				err = a.tree.Checkpoint(ctx, a.remote(), work)
			}
			if err != nil && ctx.Err() == nil {
				a.log.Warn("could not push a checkpoint", "error", err)
			}
		}
	})
	return func() { cancel(); loop.Wait() }
}

func (a *attempt) snapshot(ctx context.Context) (workspace.Work, error) {
	a.runner.learnSecrets()
	return a.tree.Snapshot(ctx)
}

// secure saves the work that exists only in the job's worktrees, and returns what
// is then to be done with its own. A job that goes on gets a checkpoint, and any
// other a stranded branch, as does each candidate that was cut short.
func (a *attempt) secure(ctx context.Context, goesOn bool) (dispose func()) {
	dispose = a.secureTree(ctx, goesOn)
	for _, spare := range a.spares {
		spare.secureTree(ctx, false)()
	}
	return dispose
}

func (a *attempt) secureTree(ctx context.Context, goesOn bool) (dispose func()) {
	if a.tree == nil {
		return func() {}
	}
	work, err := a.snapshot(ctx)
	switch {
	case err != nil:
		return a.keep(ctx, err)
	case !work.Unique():
		return a.discard(ctx)
	case work.Incomplete() != nil:
		return a.keep(ctx, work.Incomplete())
	case a.isFailure(job.Conflict): // Markers are never pushed, and the two sides are on GitHub.
		a.saveLocally(ctx, work)
		return a.discard(ctx)
	case goesOn && a.persist(ctx, func() error { return a.tree.Checkpoint(ctx, a.remote(), work) }) == nil:
		a.step("saved the work as a checkpoint")
		return a.discard(ctx)
	}
	var branch string
	if err := a.persist(ctx, func() (err error) {
		branch, err = a.tree.Strand(ctx, a.remote(), work)
		return err
	}); err != nil {
		if ctx.Err() == nil {
			a.saveLocally(ctx, work)
		}
		return a.keep(ctx, err)
	}
	a.step("saved unpublished work", "branch", branch)
	return a.tell(ctx, job.Rescue{Branch: branch}, a.discard(ctx))
}

// discard is for a worktree whose work is safe. It is kept after all if the rest cannot be saved.
func (a *attempt) discard(ctx context.Context) (dispose func()) {
	if err := a.saveLeftovers(ctx); err != nil {
		return a.keep(ctx, err)
	}
	return func() { a.tree.Remove(ctx) }
}

func (a *attempt) persist(ctx context.Context, push func() error) error {
	return a.runner.service.Persist(ctx, a.Attempt, push)
}

func (a *attempt) saveLocally(ctx context.Context, work workspace.Work) {
	if where, err := a.tree.SaveLocally(ctx, work); err == nil {
		a.log.Info("saved work in the mirror", "where", where)
	}
}

// keep tells the card of work that could not be saved on GitHub.
func (a *attempt) keep(ctx context.Context, why error) (dispose func()) {
	if ctx.Err() != nil {
		a.log.Warn("left unsaved work for the runner's next start", "dir", a.tree.Dir())
		return a.tree.Leave
	}
	problem := a.runner.secrets.Redact(fmt.Sprintf("The work could not be saved on GitHub: %s. It is kept on the runner %s, in %s.",
		asFailure(why).Reason, a.runner.config.Name, a.tree.KeptDir()))
	a.log.Warn("kept a worktree whose work could not be pushed", "dir", a.tree.KeptDir(), "error", why)
	return a.tell(ctx, job.Rescue{Problem: problem}, func() { a.tree.Keep() })
}

// tell leaves the worktree for the next start if the runner stops before the
// card has heard.
func (a *attempt) tell(ctx context.Context, rescue job.Rescue, dispose func()) func() {
	if err := a.runner.service.Rescue(ctx, a.Attempt, rescue); err != nil {
		a.log.Warn("the card was not told of the rescue", "error", err)
		if ctx.Err() != nil {
			return a.tree.Leave
		}
	}
	return dispose
}
