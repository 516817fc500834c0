package runner

import (
	"context"
)

// recoverLeftovers accounts for every worktree of the last run. It comes before
// the first claim, which gives up the leases of that run.
func (r *runner) recoverLeftovers(ctx context.Context) error {
	trees, err := r.workspace.Leftovers(r.logOf)
	if err != nil {
		return err
	}
	for _, tree := range trees {
		a := r.newAttempt(tree.Assignment())
		a.tree = tree
		if err := a.recover(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) recover(ctx context.Context) error {
	work, unreadable := a.snapshot(ctx)
	finished := a.tree.Finished()
	if unreadable == nil && finished == nil && (!work.Unique() || a.tree.IsCheckpointed(work)) {
		a.discard(ctx)()
		return nil
	}
	a.log.Info("found work from before the restart", "finished", finished != nil)
	owned, err := a.runner.service.Owns(ctx, a.Attempt)
	switch {
	case err != nil:
		return err
	case owned && finished != nil:
		a.result = *finished
		a.run(ctx, (*attempt).push)
		return nil
	case !owned && unreadable == nil && work.Unique() && !a.tree.IsSpare():
		a.saveLocally(ctx, work) // it can push no checkpoint, but may be given the job again
	}
	a.secure(ctx, owned && !a.tree.IsSpare())()
	return nil
}
