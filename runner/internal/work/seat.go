package work

import "context"

// takeSeat gives a worktree its place among the sessions that a runner may have open.
// The sessions of one worktree take turns, and share it: whoever has a seat thus never
// waits for another, which could be a deadlock.
func (j *Job) takeSeat(ctx context.Context) error {
	if j.sessions == 0 && !j.Host.Seats.TryAcquire(1) {
		j.Step("waiting for another session to end", "limit", j.Host.Sessions)
		if j.Host.Seats.Acquire(ctx, 1) != nil {
			return context.Cause(ctx)
		}
	}
	j.sessions++
	return nil
}

func (j *Job) leaveSeat() {
	j.sessions--
	if j.sessions == 0 {
		j.Host.Seats.Release(1)
	}
}
