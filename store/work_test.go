package store_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// desk is a store with one repository, and a clock that the test moves.
type desk struct {
	testenv.Checker
	*store.Store
	clock atomic.Int64
	token access.Token
}

func onBothDesks(t *testing.T, test func(*desk)) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, url string) { test(newDesk(t, url)) })
}

func newDesk(t *testing.T, url string) *desk {
	d := &desk{Checker: testenv.Checker{T: t}}
	d.clock.Store(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC).UnixNano())
	var err error
	d.Store, err = store.Open(t.Context(), url, d.now)
	d.OK(err)
	t.Cleanup(func() { d.OK(d.Close()) })
	d.token, _, err = access.NewToken("box", access.RoleRunner, access.Everywhere(), d.now())
	d.OK(errors.Join(err, d.AddToken(t.Context(), d.token)))
	lease := d.lease(due.Installation(1))
	d.OK(d.SaveInstallation(t.Context(), lease, board.Installation{ID: 1, Standing: board.Active},
		[]board.Repo{{ID: 1, Installation: 1, Name: "acme/app", Standing: board.Active}}))
	d.OK(d.ReleaseDue(t.Context(), lease, time.Time{}, 0))
	return d
}

func (d *desk) now() time.Time { return time.Unix(0, d.clock.Load()) }

// take leases a subject if it is due, and clears what stands before it.
func (d *desk) take(subject due.Subject) (due.Lease, bool) {
	for {
		lease, found, err := d.TakeDue(d.Context(), d.now().Add(time.Minute), 4)
		if d.OK(err); !found || lease.Subject == subject {
			return lease, found
		}
		d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
	}
}

func (d *desk) lease(subject due.Subject) due.Lease {
	d.OK(d.MarkDue(d.Context(), subject))
	lease, found := d.take(subject)
	if !found {
		d.Fatalf("%s is not due", subject)
	}
	return lease
}

func (d *desk) commit(decision board.Decision) error {
	lease := d.lease(due.Card(decision.Card.Key))
	return errors.Join(d.CommitCard(d.Context(), lease, decision), d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
}

func numbered(number int) board.Card {
	return board.Card{Key: board.Key{Repo: 1, Number: number}, Lane: board.Ready, Priority: 2}
}

func building(card board.Card) board.Decision {
	return board.Decision{Card: card, Queue: &board.Job{Order: job.Order{Kind: job.Build}, Heads: []job.SHA{""}}}
}

func (d *desk) waiting() (jobs []board.Job) {
	for candidate, err := range d.Candidates(d.Context()) {
		d.OK(err)
		jobs = append(jobs, candidate.Job)
	}
	return jobs
}

func (d *desk) claim(waiting board.Job, runner string) (*dispatch.Attempt, error) {
	bid := dispatch.Bid{Job: waiting, Runner: job.Runner{ID: job.RunnerID(runner), Name: runner}, Token: d.token.Hash, Until: d.now().Add(time.Minute)}
	return d.Claim(d.Context(), bid, func(_ board.Job, load board.Load) (refusal board.WaitReason) {
		if len(load.Builds) >= 2 {
			refusal.NextAction = "Waiting."
		}
		return refusal
	})
}

// start commits a decision with a job, and has a runner claim that.
func (d *desk) start(decision board.Decision, runner string) (waiting board.Job, first job.Attempt) {
	d.OK(d.commit(decision))
	waiting = d.waiting()[0]
	_, err := d.claim(waiting, runner)
	d.OK(err)
	return waiting, job.Attempt{Job: waiting.ID, Number: 1}
}

func TestHintDuringAPassCausesAnother(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := due.Card(numbered(1).Key)
		lease := d.lease(card)
		d.OK(d.MarkDue(d.Context(), card))
		if _, found := d.take(card); found {
			d.Fatal("two passes at once")
		}
		for _, want := range []bool{true, false} {
			d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
			var found bool
			if lease, found = d.take(card); found != want {
				d.Fatalf("due again is %v, want %v", found, want)
			}
		}
	})
}

func TestPassCommitsOnlyUnderItsLease(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(1)
		slow := d.lease(due.Card(card.Key))
		d.clock.Add(int64(2 * time.Minute))
		d.OK(d.commit(board.Decision{Card: card}))
		if err := d.CommitCard(d.Context(), slow, building(card)); !errors.Is(err, due.ErrLeaseLost) || len(d.waiting()) > 0 {
			d.Fatalf("a pass that was taken over got %v", err)
		}
	})
}

func TestOneJobAtMost(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		d.OK(d.commit(building(numbered(1))))
		if err := d.commit(building(numbered(1))); err == nil {
			d.Error("a card got a second open job")
		}
	})
}

func TestClaimsGoByPriorityThenAgeAndHoldTheCap(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for number, priority := range []int{2, 2, 0, 4} {
			card := numbered(number + 1)
			card.Priority, card.OpenedAt = priority, d.now().Add(-time.Duration(number)*time.Hour)
			d.OK(d.commit(building(card)))
		}
		var order []int
		var claims sync.WaitGroup
		var claimed atomic.Int32
		for _, waiting := range d.waiting() {
			order = append(order, waiting.Card.Number)
			for runner := range 3 {
				claims.Go(func() {
					if attempt, err := d.claim(waiting, fmt.Sprint(runner)); err != nil {
						d.Error(err)
					} else if attempt != nil {
						claimed.Add(1)
					}
				})
			}
		}
		claims.Wait()
		if fmt.Sprint(order) != "[3 2 1 4]" || claimed.Load() != 2 {
			d.Errorf("the order is %v, and %d were claimed under a cap of 2", order, claimed.Load())
		}
	})
}

func TestLapsedLeaseHoldsUntilAnotherClaims(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		waiting, first := d.start(building(numbered(1)), "laptop")
		lapse := func() {
			d.clock.Add(int64(time.Hour))
			d.OK(d.LapseLeases(d.Context(), 1, d.now()))
		}
		lapse()
		d.OK(d.Renew(d.Context(), first, d.now().Add(time.Minute), job.Usage{}))
		lapse()
		waiting.Attempts = 1
		d.OK(d.SaveWaitReasons(d.Context(), d.lease(due.Repository(1)), []board.Job{waiting}))
		if attempt, err := d.claim(waiting, "desktop"); err != nil || attempt == nil {
			d.Fatalf("the second claim got %v and %v", attempt, err)
		}
		for _, err := range []error{
			d.Renew(d.Context(), first, d.now(), job.Usage{}), d.RecordPush(d.Context(), first, "abc", false), d.Report(d.Context(), first, job.Result{}, d.now()),
		} {
			if !errors.Is(err, dispatch.ErrSuperseded) {
				d.Errorf("the first attempt got %v", err)
			}
		}
	})
}

func TestUsageOfEachAttemptCountsOnce(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		waiting, first := d.start(building(numbered(1)), "laptop")
		lost, final := job.Usage{Seconds: 60, CostUSD: 2, Tokens: 500}, job.Usage{Seconds: 30, CostUSD: 1.5, Tokens: 70}
		for _, used := range []job.Usage{{Seconds: 20}, lost, {Seconds: 40, CostUSD: 1}, {Seconds: 90}, {Seconds: 90, CostUSD: -1}} {
			d.OK(d.Renew(d.Context(), first, d.now(), used))
		}
		d.clock.Add(int64(time.Hour))
		d.OK(d.LapseLeases(d.Context(), 1, d.now()))
		waiting.Attempts = 1
		d.OK(d.SaveWaitReasons(d.Context(), d.lease(due.Repository(1)), []board.Job{waiting}))
		_, err := d.claim(waiting, "desktop")
		d.OK(err)
		second := job.Attempt{Job: first.Job, Number: 2}
		d.OK(d.Renew(d.Context(), second, d.now(), job.Usage{Seconds: 10, CostUSD: 1}))
		running, err := d.LoadCard(d.Context(), waiting.Card)
		if d.OK(err); running.Job.Unreported.CostUSD != 3 || running.Job.Superseded != lost {
			d.Errorf("the running job is %+v", running.Job)
		}
		d.OK(d.Report(d.Context(), second, job.Result{Usage: final}, d.now()))

		stored, err := d.LoadCard(d.Context(), waiting.Card)
		if d.OK(err); stored.Job.Unreported != lost || stored.Job.Superseded != lost {
			d.Errorf("the job has %+v unreported and %+v superseded, want %+v", stored.Job.Unreported, stored.Job.Superseded, lost)
		}
		runs, err := d.Runs(d.Context(), waiting.Card)
		if d.OK(err); len(runs) != 2 || runs[0].Usage != lost || runs[1].Usage != final {
			d.Errorf("the attempts are %+v", runs)
		}
	})
}

func TestTextThatPostgreSQLRefusesIsKept(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(1)
		card.Title = "'); DROP TABLE cards; --\x00"
		d.OK(d.commit(board.Decision{Card: card, Events: []board.Event{{Type: board.EventFailed, Detail: "a\x00b\xff"}}}))
		stored, err := d.LoadCard(d.Context(), card.Key)
		if d.OK(err); stored.Card.Title != card.Title {
			d.Errorf("the title is %q", stored.Card.Title)
		}
	})
}
