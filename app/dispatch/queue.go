package dispatch

import (
	"context"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Presence is a runner that has called in lately.
type Presence struct {
	Runner job.Runner
	// Token is the name of its token, and Scope what that reaches.
	Token string
	Scope access.Scope
	// Until is when it counts as offline if it does not call again.
	Until time.Time
}

// QueueStore is the store as a pass over a queue needs it.
type QueueStore interface {
	// LapseLeases turns a repository's overdue jobs Lapsed, with a grace period.
	LapseLeases(ctx context.Context, repo forge.RepoID, graceUntil time.Time) error
	// NextLapse is when the first lease of its running jobs ends. It is zero if none runs.
	NextLapse(ctx context.Context, repo forge.RepoID) (time.Time, error)
	// WaitingJobs are in the order in which they are served.
	WaitingJobs(ctx context.Context, repo forge.RepoID) ([]board.Job, error)
	// Load leaves the runners out.
	Load(ctx context.Context, repo forge.RepoID) (board.Load, error)
	// DistinctRunners lists those online, but only one of any that suit the same jobs of the repository.
	DistinctRunners(ctx context.Context, repo forge.RepoID) ([]Presence, error)
	// PreflightFailures gives a repository's, by runner.
	PreflightFailures(ctx context.Context, repo forge.RepoID) (map[job.RunnerID]*job.Failure, error)
	// SaveWaitReasons stores each job's WaitReason and marks its card due.
	SaveWaitReasons(ctx context.Context, lease due.Lease, jobs []board.Job) error
}

// Queues makes the passes over a repository's open jobs. They call no GitHub,
// and disturb only the cards whose reason for waiting has changed.
type Queues struct {
	Store QueueStore
	// Grace is how long a lapsed job is kept for its runner.
	Grace time.Duration
	Now   func() time.Time
}

// Pass notices lapsed leases, and asks Admit about every waiting job.
func (q *Queues) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	now := q.Now()
	if err := q.Store.LapseLeases(ctx, lease.Repo(), now.Add(q.Grace)); err != nil {
		return time.Time{}, err
	}
	nextLapse, err := q.Store.NextLapse(ctx, lease.Repo())
	if err != nil {
		return time.Time{}, err
	}
	waiting, err := q.Store.WaitingJobs(ctx, lease.Repo())
	if err != nil || len(waiting) == 0 {
		return nextLapse, err
	}

	again := earliest{nextLapse}
	load, err := q.Store.Load(ctx, lease.Repo())
	if err != nil {
		return time.Time{}, err
	}
	online, err := q.Store.DistinctRunners(ctx, lease.Repo())
	if err != nil {
		return time.Time{}, err
	}
	failures, err := q.Store.PreflightFailures(ctx, lease.Repo())
	if err != nil {
		return time.Time{}, err
	}
	for _, presence := range online {
		if presence.Scope.Covers(load.Repo.Name) {
			load.Runners = append(load.Runners, board.Runner{Runner: presence.Runner, Preflight: failures[presence.Runner.ID]})
			again.consider(presence.Until)
		}
	}
	var changed []board.Job
	for _, candidate := range waiting {
		wait := board.Admit(candidate, load, now)
		if !wait.Holds() {
			load.Add(candidate)
		}
		if wait.Until.After(now) {
			again.consider(wait.Until)
		}
		wait.Until = time.Time{} // It is not stored.
		if wait != candidate.WaitReason {
			candidate.WaitReason = wait
			changed = append(changed, candidate)
		}
	}
	return again.Time, q.Store.SaveWaitReasons(ctx, lease, changed)
}

type earliest struct{ time.Time }

func (e *earliest) consider(at time.Time) {
	if e.IsZero() || at.Before(e.Time) {
		e.Time = at
	}
}
