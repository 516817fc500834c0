package runner

import "context"

// takeSeat gives a worktree its place among the sessions that a runner may have open.
// The sessions of one worktree take turns, and share it: whoever has a seat thus never
// waits for another, which could be a deadlock.
func (a *attempt) takeSeat(ctx context.Context) error {
	if a.sessions == 0 && !a.runner.seats.TryAcquire(1) {
		a.step("waiting for another session to end", "limit", a.runner.config.Sessions)
		if a.runner.seats.Acquire(ctx, 1) != nil {
			return context.Cause(ctx)
		}
	}
	a.sessions++
	return nil
}

func (a *attempt) leaveSeat() {
	if a.sessions--; a.sessions == 0 {
		a.runner.seats.Release(1)
	}
}
