package faults

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/reconcile"
)

var (
	errInjected = errors.New("injected")
	errCrashed  = fmt.Errorf("%w: the process is gone", errInjected)
	quiet       = slog.New(slog.DiscardHandler)
)

// replica is one process of the service.
type replica struct {
	*world
	name string
	up   bool
	// life counts its crashes: what began in one life does nothing in the next.
	life        int
	frozenUntil time.Time
}

func newReplica(w *world, name string) *replica {
	r := &replica{world: w, name: name}
	r.boot()
	return r
}

func (r *replica) boot() {
	if now().Before(r.downUntil) {
		r.after(time.Until(r.downUntil), r.boot)
		return
	}
	r.up, r.frozenUntil = true, time.Time{}
	r.must(r.store.CatchUp(context.Background()))
}

func (r *replica) crash() {
	r.log("%s crashes", r.name)
	r.up = false
	r.life++
	r.after(r.upTo(40*time.Second), r.boot)
}

// anyReplica is the one that a request reaches, or nil if that does not answer.
func (w *world) anyReplica() *replica {
	if r := oneOf(w.schedule, w.replicas...); r.up && !now().Before(r.frozenUntil) {
		return r
	}
	return nil
}

// takeIn has a replica look for due work. It stands in for the worker's own
// loop, whose select is not deterministic.
func (w *world) takeIn(d time.Duration) {
	at := now().Add(d)
	if w.nextTake.IsZero() || at.Before(w.nextTake) {
		w.nextTake = at
		w.after(d, func() {
			if at.Equal(w.nextTake) {
				w.nextTake = time.Time{}
				w.take()
			}
		})
	}
}

func (w *world) take() {
	ctx, r := context.Background(), w.anyReplica()
	if r == nil {
		w.takeIn(time.Second)
		return
	}
	for {
		lease, found, err := w.store.TakeDue(ctx, now().Add(passLease), 4)
		if w.must(err); !found || err != nil {
			break
		}
		c := r.newCall(lease.String())
		w.newest[lease.Subject] = c
		w.start(func() { c.pass(lease) })
	}
	next, err := w.store.NextDue(ctx)
	if w.must(err); !next.IsZero() {
		w.takeIn(time.Until(next))
	}
}

// call is one pass, or one request of a runner's, inside a replica.
type call struct {
	*replica
	about string
	born  int
	// froze is true once its process has stood still in the middle of it.
	froze bool
	// succeeded is true once it has ended without an error.
	succeeded bool
	// loadedAt is when it read the card from the store, and restores how many there had been.
	loadedAt time.Time
	restores int
	// saw is GitHub as its read of the card showed it.
	saw *boardtest.GitHub
	// mayReplace is true if a person had asked for a new pull request when it began to write.
	mayReplace bool
}

func (r *replica) newCall(about string) *call {
	return &call{replica: r, about: about, born: r.life, restores: r.restores}
}

func (c *call) gone() bool { return c.over || c.born != c.life }

func (c *call) note(format string, args ...any) {
	c.log("%s, %s: %s", c.name, c.about, fmt.Sprintf(format, args...))
}

// between is the time between two steps, in which anything can happen.
func (c *call) between(ctx context.Context, d time.Duration) error {
	if c.gone() {
		return errCrashed
	}
	if c.chance(c.weather.Crash) {
		c.crash()
	} else if c.chance(c.weather.Freeze) {
		c.frozenUntil = now().Add(c.upTo(3 * passLease))
		c.log("%s freezes until %s", c.name, c.frozenUntil.Format(time.TimeOnly))
	}
	for c.pause(d); !c.gone() && now().Before(c.frozenUntil); c.froze = true {
		c.pause(time.Until(c.frozenUntil))
	}
	if c.gone() {
		return errCrashed
	}
	return ctx.Err()
}

// pass has the real worker make one pass, keep its lease, and release it.
func (c *call) pass(lease due.Lease) {
	db, gh := faultyStore{c.store, c}, host{c}
	installations := &reconcile.Installations{Store: db, GitHub: gh, Accounts: access.Everywhere(), Interval: time.Hour, Now: now, Log: quiet}
	pulls := &reconcile.Pulls{Store: db, GitHub: gh, Interval: sweep, Now: now}
	pass, simulated := map[due.Kind]due.Pass{
		due.KindApp:          installations.AppPass,
		due.KindInstallation: installations.Pass,
		due.KindRepository:   (&reconcile.Repositories{Store: db, GitHub: gh, Interval: sweep, Now: now}).Pass,
		due.KindPulls:        pulls.PollPass,
		due.KindPush:         pulls.PushPass,
		due.KindCard:         (&reconcile.Cards{Store: db, GitHub: gh, Now: now, Log: quiet}).Pass,
		due.KindThread:       (&reconcile.Threads{Store: db, GitHub: gh, Now: now, Log: quiet}).Pass,
		due.KindFiling:       (&reconcile.Filings{Store: db, GitHub: gh, Now: now}).Pass,
		due.KindRoutines:     (&reconcile.Routines{Store: db, GitHub: gh, Now: now}).Pass,
		due.KindBases:        (&reconcile.Bases{Store: db, GitHub: baseHost{gh}, Interval: sweep, Now: now, Log: quiet}).Pass,
		due.KindQueue:        (&dispatch.Queues{Store: db, Grace: runnerLease / 4, Now: now}).Pass,
	}[lease.Kind]
	if !simulated {
		pass = func(context.Context, due.Lease) (time.Time, error) { return time.Time{}, nil }
	}
	worker := due.Worker{Store: &oneLease{faultyStore: db, lease: &lease}, Lease: passLease, Now: now, Log: quiet, Passes: map[due.Kind]due.Pass{lease.Kind: c.watched(pass)}}
	c.must(worker.RunDue(context.Background()))
	c.takeIn(time.Millisecond)
}

// watched shows what the worker would only log.
func (c *call) watched(pass due.Pass) due.Pass {
	return func(ctx context.Context, lease due.Lease) (again time.Time, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				c.violate("a pass over %s panics: %v", lease, cause)
			}
		}()
		if again, err = pass(ctx, lease); err == nil && c.saw == c.github.latest().GitHub {
			c.oracle.passed(c, lease.Number)
		}
		c.succeeded = err == nil
		_, refused := errors.AsType[*reconcile.Refusal](err)
		if !refused && !errors.Is(err, errInjected) && !errors.Is(err, due.ErrLeaseLost) && !errors.Is(err, boardtest.ErrOvertaken) && ctx.Err() == nil {
			c.must(err)
		}
		return again, err
	}
}

func (c *call) dispatcher() *dispatch.Dispatcher {
	return &dispatch.Dispatcher{Store: faultyStore{c.store, c}, GitHub: host{c}, Lease: runnerLease, Pace: claimPace, Now: now, Log: quiet}
}
