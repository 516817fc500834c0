package faults

import (
	"context"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/store"
)

var errStore = fmt.Errorf("%w: the store does not answer", errInjected)

// faultyStore is the real store, with room for faults before and after each
// transaction. The oracle hears of those that took effect.
type faultyStore struct {
	*store.Store
	c *call
}

func (s faultyStore) transact(ctx context.Context, do func(context.Context) error) error {
	c := s.c
	if err := c.between(ctx, c.upTo(30*time.Millisecond)); err != nil {
		return err
	}
	if c.chance(c.weather.StoreFails) {
		c.note("the store fails")
		return errStore
	}
	err := do(context.Background())
	if err == nil && c.chance(c.weather.StoreFails) {
		c.note("the store's answer is lost")
		return errStore
	}
	return err
}

// told is transact for what the oracle is to hear of.
func (s faultyStore) told(ctx context.Context, do func(context.Context) error, tell func()) error {
	return s.transact(ctx, func(ctx context.Context) error {
		err := do(ctx)
		if err == nil {
			tell()
		}
		return err
	})
}

func (s faultyStore) LoadCard(ctx context.Context, key board.Key) (stored reconcile.Stored, err error) {
	err = s.transact(ctx, func(ctx context.Context) (err error) {
		s.c.loadedAt = now()
		stored, err = s.Store.LoadCard(ctx, key)
		return err
	})
	return stored, err
}

func (s faultyStore) CommitCard(ctx context.Context, lease due.Lease, decision board.Decision) error {
	return s.told(ctx, func(ctx context.Context) error { return s.Store.CommitCard(ctx, lease, decision) }, func() { s.c.oracle.committed(s.c, decision) })
}

func (s faultyStore) MarkDue(ctx context.Context, subjects ...due.Subject) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.MarkDue(ctx, subjects...) })
}

func (s faultyStore) Accept(ctx context.Context, hints ...due.Hint) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.Accept(ctx, hints...) })
}

func (s faultyStore) SaveInstallation(ctx context.Context, lease due.Lease, installation board.Installation, repos []board.Repo) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.SaveInstallation(ctx, lease, installation, repos) })
}

func (s faultyStore) SavePolicy(ctx context.Context, lease due.Lease, repo reconcile.Tracked, watch reconcile.Watch) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.SavePolicy(ctx, lease, repo, watch) })
}

func (s faultyStore) SaveCursor(ctx context.Context, lease due.Lease, cursor reconcile.Cursor) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.SaveCursor(ctx, lease, cursor) })
}

func (s faultyStore) MarkDueAt(ctx context.Context, at time.Time, subjects ...due.Subject) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.MarkDueAt(ctx, at, subjects...) })
}

func (s faultyStore) SaveSeen(ctx context.Context, lease due.Lease, seen reconcile.Seen) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.SaveSeen(ctx, lease, seen) })
}

func (s faultyStore) SendFiling(ctx context.Context, lease due.Lease) (wanted bool, err error) {
	err = s.transact(ctx, func(ctx context.Context) (err error) {
		wanted, err = s.Store.SendFiling(ctx, lease)
		return err
	})
	return wanted, err
}

func (s faultyStore) FinishFiling(ctx context.Context, lease due.Lease, filing board.Filing, number int) error {
	return s.told(ctx, func(ctx context.Context) error { return s.Store.FinishFiling(ctx, lease, filing, number) }, func() { s.c.oracle.approves(number) })
}

func (s faultyStore) LapseLeases(ctx context.Context, repo forge.RepoID, graceUntil time.Time) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.LapseLeases(ctx, repo, graceUntil) })
}

func (s faultyStore) SaveWaitReasons(ctx context.Context, lease due.Lease, jobs []board.Job) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.SaveWaitReasons(ctx, lease, jobs) })
}

func (s faultyStore) Claim(ctx context.Context, bid dispatch.Bid, admit func(board.Job, board.Load) board.WaitReason) (claimed *dispatch.Attempt, err error) {
	err = s.transact(ctx, func(ctx context.Context) (err error) {
		if claimed, err = s.Store.Claim(ctx, bid, admit); claimed != nil && err == nil {
			s.c.oracle.claimed(*claimed)
		}
		return err
	})
	return claimed, err
}

func (s faultyStore) Renew(ctx context.Context, id job.Attempt, until time.Time, used job.Usage) error {
	return s.told(ctx, func(ctx context.Context) error { return s.Store.Renew(ctx, id, until, used) }, func() { s.c.oracle.renewed(id) })
}

func (s faultyStore) RecordPush(ctx context.Context, id job.Attempt, commit job.SHA, checkpoint bool) error {
	return s.told(ctx, func(ctx context.Context) error { return s.Store.RecordPush(ctx, id, commit, checkpoint) }, func() { s.c.oracle.acts(id, "pushes") })
}

func (s faultyStore) Report(ctx context.Context, id job.Attempt, result job.Result, preflightAgain time.Time) error {
	return s.told(ctx, func(ctx context.Context) error { return s.Store.Report(ctx, id, result, preflightAgain) }, func() { s.c.oracle.reported(id, result) })
}

// oneLease gives a worker one pass to make.
type oneLease struct {
	faultyStore
	lease *due.Lease
}

func (s *oneLease) NextDue(context.Context) (time.Time, error) { return time.Time{}, nil }

func (s *oneLease) DueChanged() <-chan struct{} { return nil }

func (s *oneLease) TakeDue(context.Context, time.Time, int) (lease due.Lease, found bool, err error) {
	if found = s.lease != nil; found {
		lease, s.lease = *s.lease, nil
	}
	return lease, found, nil
}

// ExtendDue is called by the worker's own timer, outside the schedule, so it
// draws no chance. A frozen process extends nothing, and does not know it.
func (s *oneLease) ExtendDue(_ context.Context, lease due.Lease, until time.Time) error {
	s.c.turn.Lock()
	defer s.c.turn.Unlock()
	if s.c.gone() || now().Before(s.c.frozenUntil) {
		return nil
	}
	return s.Store.ExtendDue(context.Background(), lease, until)
}

func (s *oneLease) ReleaseDue(ctx context.Context, lease due.Lease, again time.Time, failures int) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.ReleaseDue(ctx, lease, again, failures) })
}
