package due

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/drover/drover/app/forge"
)

// Pass looks at one subject, and says when to look again: zero for never. After
// an error it is repeated with a growing pause.
type Pass func(ctx context.Context, lease Lease) (again time.Time, err error)

// Store keeps the due subjects.
type Store interface {
	// TakeDue leases the most urgent due subject whose installation has fewer
	// passes under way than its share, counting those of every worker.
	TakeDue(ctx context.Context, until time.Time, share int) (lease Lease, found bool, err error)
	ExtendDue(ctx context.Context, lease Lease, until time.Time) error
	// ReleaseDue ends a pass. A subject that was marked during it stays due.
	ReleaseDue(ctx context.Context, lease Lease, again time.Time, failures int) error
	// NextDue is the next time after now at which a subject falls due, or zero.
	NextDue(ctx context.Context) (time.Time, error)
	// DueChanged is closed when a subject is next marked.
	DueChanged() <-chan struct{}
}

const (
	// maxPasses is how many passes one process runs at once.
	//
	//drover:limit service
	maxPasses = 16
	// maxPassesEach is how many passes run at once for one installation. That keeps a slow one from holding every slot, and
	// is gentle on GitHub, which asks for few requests at a time.
	//
	//drover:limit service
	maxPassesEach = 4
	// passTimeout is how long one pass may take. Then it starts again.
	//
	//drover:limit service
	passTimeout = 5 * time.Minute
	// maxBackoff is the longest wait before a failed pass is tried again.
	//
	//drover:limit service
	maxBackoff = 10 * time.Minute
	// maxIdle bounds the harm of a wake-up that was lost.
	maxIdle = 5 * time.Second
	// storeTimeout is how long a connection to the store may be silent before it is given up. TCP would wait on a dead one
	// for a quarter of an hour.
	//
	//drover:limit service
	storeTimeout = 30 * time.Second
	// stopGrace is how long passes get to finish at shutdown. An unfinished one stays due.
	//
	//drover:limit service
	stopGrace = 5 * time.Second
)

// Worker makes the passes that are due. Any number may share a store.
type Worker struct {
	Store  Store
	Passes map[Kind]Pass
	// Lease is how long a crashed worker holds its subjects up.
	Lease time.Duration
	Now   func() time.Time
	Log   *slog.Logger
}

// RunDue does what is due now, and what that makes due, until nothing is left
// or ctx ends. No pass outlives the call.
func (w *Worker) RunDue(ctx context.Context) error { return w.work(ctx, false) }

// Run does due work as it comes, until ctx ends.
func (w *Worker) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := w.work(ctx, true); err != nil && ctx.Err() == nil {
			w.Log.Error("cannot read due work", "error", err)
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}
}

func (w *Worker) work(ctx context.Context, resident bool) error {
	passCtx, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	passes, ended := 0, make(chan struct{})
	defer func() {
		timer := time.AfterFunc(stopGrace, abort)
		defer timer.Stop()
		for range passes {
			<-ended
		}
	}()

	for {
		changed := w.Store.DueChanged()
		// Asked first, so that nothing falls due unseen between the two questions.
		next, err := w.next(ctx)
		if err != nil {
			return err
		}
		for passes < maxPasses {
			lease, found, err := w.take(ctx)
			if err != nil {
				return err
			}
			if !found {
				break
			}
			passes++
			go func() {
				w.pass(passCtx, lease)
				ended <- struct{}{}
			}()
		}
		if !resident && passes == 0 {
			return nil
		}
		idle := maxIdle
		if !next.IsZero() {
			idle = min(idle, next.Sub(w.Now()))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ended:
			passes--
		case <-changed:
		case <-time.After(idle):
		}
	}
}

func (w *Worker) next(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return w.Store.NextDue(ctx)
}

func (w *Worker) take(ctx context.Context) (Lease, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return w.Store.TakeDue(ctx, w.Now().Add(w.Lease), maxPassesEach)
}

func (w *Worker) pass(ctx context.Context, lease Lease) {
	again, err := w.underLease(ctx, lease)
	failures := 0
	log := w.Log.With("subject", lease.String())
	if lease.Kind == KindCard {
		log = w.Log.With("card", forge.IssueRef{Repo: lease.RepoName, Number: lease.Number}.String())
	}
	postponed, isPostponed := errors.AsType[*Postponed](err)
	switch {
	case err == nil:
	case errors.Is(err, ErrLeaseLost):
		log.Warn("pass taken over", "error", err)
		return
	case ctx.Err() != nil:
		again = w.Now()
	case isPostponed:
		again, failures = postponed.Until, lease.Failures+1
		log.Warn("pass postponed", "error", err)
	default:
		again, failures = w.Now().Add(backoff(lease.Failures)), lease.Failures+1
		log.Warn("pass failed", "error", err, "failures", failures)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.Lease)
	defer cancel()
	if err := w.Store.ReleaseDue(ctx, lease, again, failures); err != nil {
		log.Warn("cannot release a pass; its lease will lapse", "error", err)
	}
}

// underLease runs a pass and keeps its lease alive. A pass whose lease cannot
// be kept is cancelled, so it does not write to GitHub beside its successor.
func (w *Worker) underLease(ctx context.Context, lease Lease) (again time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	kept := make(chan struct{})
	go func() {
		defer close(kept)
		defer cancel()
		w.keep(ctx, lease)
	}()
	defer func() {
		cancel()
		<-kept
		// One card's bug must not stop every other card at each restart.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return w.Passes[lease.Kind](ctx, lease)
}

func (w *Worker) keep(ctx context.Context, lease Lease) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(w.Lease / 3):
		}
		extendCtx, cancel := context.WithTimeout(ctx, w.Lease/2)
		err := w.Store.ExtendDue(extendCtx, lease, w.Now().Add(w.Lease))
		cancel()
		if err != nil {
			return
		}
	}
}

func backoff(failures int) time.Duration { return min(time.Second<<min(failures, 20), maxBackoff) }
