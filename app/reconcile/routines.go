package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/routine"
)

// RoutineStore is the store as a pass over a repository's routines needs it.
type RoutineStore interface {
	Routines(ctx context.Context, repo forge.RepoID) (routine.State, error)
	// CommitRoutines stores the timers together with the filings. It drops a filing
	// whose routine someone has run by hand since it was read.
	CommitRoutines(ctx context.Context, lease due.Lease, decision routine.Decision) error
}

// IssueHost reads how issues stand.
type IssueHost interface {
	IssueState(ctx context.Context, repo board.Repo, number int) (IssueState, error)
}

// Routines makes the passes that start routines. One calls GitHub only at a routine's time.
type Routines struct {
	Store  RoutineStore
	GitHub IssueHost
	Now    func() time.Time
}

// Pass files the issues whose time has come, and returns the next such time.
func (r *Routines) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	state, err := r.Store.Routines(ctx, lease.Repo())
	if err != nil {
		return time.Time{}, err
	}
	issues := map[int]board.BlockerState{}
	for {
		decision := routine.Decide(state, issues, r.Now())
		if decision.Missing == 0 {
			return decision.Again, r.Store.CommitRoutines(ctx, lease, decision)
		}
		issue, err := r.GitHub.IssueState(ctx, state.Repo, decision.Missing)
		if err != nil {
			return time.Time{}, fmt.Errorf("%s#%d: %w", state.Repo.Name, decision.Missing, err)
		}
		issues[decision.Missing] = issue.State
	}
}
