package runner

import (
	"context"

	"github.com/drover/drover/runner/internal/work"
)

// recoverLeftovers accounts for every worktree of the last run. It comes before
// the first claim, which gives up the leases of that run.
func (r *runner) recoverLeftovers(ctx context.Context) error {
	trees, err := r.Workspace.Leftovers(r.LogOf)
	if err != nil {
		return err
	}
	for _, tree := range trees {
		j := work.New(r.Host, tree.Assignment())
		j.Tree = tree
		if err := r.recoverJob(ctx, j); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) recoverJob(ctx context.Context, j *work.Job) error {
	snapshot, unreadable := j.Snapshot(ctx)
	finished := j.Tree.Finished()
	if unreadable == nil && finished == nil && (!snapshot.Unique() || j.Tree.IsCheckpointed(snapshot)) {
		j.Discard(ctx)()
		return nil
	}
	j.Log.Info("found work from before the restart", "finished", finished != nil)
	owned, err := r.Service.Owns(ctx, j.Attempt)
	switch {
	case err != nil:
		return err
	case owned && finished != nil:
		j.Result = *finished
		r.run(ctx, j, func(ctx context.Context, j *work.Job) error { return j.Push(ctx) })
		return nil
	case !owned && unreadable == nil && snapshot.Unique() && !j.Tree.IsSpare():
		j.SaveLocally(ctx, snapshot) // It can push no checkpoint, but may be given the job again.
	}
	j.Secure(ctx, owned && !j.Tree.IsSpare())()
	return nil
}
