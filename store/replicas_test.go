package store_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

func opened(t *testing.T, location string) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), location, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func awaitWake(t *testing.T, what string, wake <-chan struct{}) {
	t.Helper()
	testenv.Eventually(t, what, func() bool {
		select {
		case <-wake:
			return true
		default:
			return false
		}
	})
}

func TestOneReplicaWakesAnotherAlsoAfterACrash(t *testing.T) {
	t.Parallel()
	postgres := testenv.OwnPostgres(t)
	maker, waiter := newDesk(t, postgres.URL()), opened(t, postgres.URL())
	connected := waiter.JobsOffered()
	var listening sync.WaitGroup
	listening.Go(func() { waiter.Listen(t.Context(), slog.New(slog.DiscardHandler)) })
	t.Cleanup(listening.Wait)

	offerJob := func(number int) {
		awaitWake(t, "the waiter listens", connected)
		offered := waiter.JobsOffered()
		maker.OK(maker.commit(building(numbered(number))))
		awaitWake(t, "the waiter hears of the job", offered)
	}
	offerJob(1)
	postgres.Crash()
	connected = waiter.JobsOffered()
	postgres.Start()
	offerJob(2)
}

func TestWorkersTogetherKeepToAnInstallationsShare(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for number := range 20 {
			d.OK(d.MarkDue(d.Context(), due.Card(numbered(number+1).Key)))
		}
		d.OK(d.MarkDue(d.Context(), due.Installation(2)))
		for range 10 {
			d.clock.Add(int64(time.Hour)) // The last round's leases lapse.
			var workers sync.WaitGroup
			var taken [3]atomic.Int32
			for range 10 {
				workers.Go(func() {
					lease, found, err := d.TakeDue(d.Context(), d.now().Add(time.Minute), 3)
					if err != nil {
						d.Error(err)
					} else if found {
						taken[lease.Installation].Add(1)
					}
				})
			}
			if workers.Wait(); taken[1].Load() != 3 || taken[2].Load() != 1 {
				d.Fatalf("the installations have %d and %d passes, want 3 and 1", taken[1].Load(), taken[2].Load())
			}
		}
	})
}

func TestAlarmsDoNotMultiply(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		var ordered []time.Duration
		set := func() {
			d.OK(d.SetAlarm(d.Context(), func(_ context.Context, at time.Time) error {
				ordered = append(ordered, at.Sub(d.now()))
				return nil
			}))
		}
		d.clock.Add(int64(time.Hour))
		d.take(due.Installation(9)) // This clears all that is due.
		set()
		d.OK(d.ReleaseDue(d.Context(), d.lease(due.App()), d.now().Add(time.Hour), 0))
		down := errors.New("the queue is down")
		if err := d.SetAlarm(d.Context(), func(context.Context, time.Time) error { return down }); !errors.Is(err, down) {
			d.Errorf("a failed order gave %v", err)
		}
		set()
		set()
		d.OK(d.MarkDue(d.Context(), due.Installation(1)))
		set()
		set()
		d.clock.Add(int64(time.Second))
		set()
		if got := fmt.Sprint(ordered); got != "[1h0m0s 1s 1s]" {
			d.Errorf("wake-ups were ordered in %s", got)
		}
	})
}

func TestProcessesMigrateTogether(t *testing.T) {
	t.Parallel()
	location := testenv.Postgres(t)
	failures := make([]error, 8)
	var starts sync.WaitGroup
	for n := range failures {
		starts.Go(func() {
			db, err := store.Open(t.Context(), location, time.Now)
			if failures[n] = err; err == nil {
				failures[n] = errors.Join(db.CatchUp(t.Context()), db.Close())
			}
		})
	}
	if starts.Wait(); errors.Join(failures...) != nil {
		t.Error(errors.Join(failures...))
	}
}
