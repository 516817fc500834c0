package dispatch

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
)

// waiters holds the claims that are waiting for a job. Were they all to look when
// one is offered, each job would cost a query for each runner. So wakeLoop looks
// for them, and wakes one at a time, longest waiting first.
type waiters struct {
	mu    sync.Mutex
	queue list.List
	// stopWaking ends wakeLoop, which runs only while someone waits.
	stopWaking context.CancelFunc
}

type waiter struct {
	claimant
	// woken gives it a turn to look, and a channel to close when it has.
	woken chan chan struct{}
	left  chan struct{}
}

// await looks for a job at once, and then whenever wakeLoop sees one that may suit.
func (d *Dispatcher) await(ctx context.Context, c claimant) (*job.Assignment, error) {
	patience := d.patience(c.Wait, d.Lease/2)
	if patience <= 0 {
		return d.assign(ctx, c)
	}
	timeout := time.NewTimer(onTheSecond(d.Now(), patience))
	defer timeout.Stop()
	w := &waiter{claimant: c, woken: make(chan chan struct{}), left: make(chan struct{})}
	defer d.leave(d.enter(ctx, w))

	for looked := make(chan struct{}); ; {
		assignment, err := d.assign(ctx, c)
		close(looked)
		if assignment != nil || err != nil {
			return assignment, err
		}
		select {
		case looked = <-w.woken:
		case <-timeout.C:
			return nil, nil
		case <-d.Stopping:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// onTheSecond shortens a long wait so that it ends with others. A fleet's next
// calls then share one wake-up and one commit, which are most of their cost.
func onTheSecond(now time.Time, wait time.Duration) time.Duration {
	if wait < 2*time.Second {
		return wait
	}
	return now.Add(wait).Truncate(time.Second).Sub(now)
}

func (d *Dispatcher) enter(ctx context.Context, w *waiter) *list.Element {
	d.waiters.mu.Lock()
	defer d.waiters.mu.Unlock()
	if d.waiters.queue.Len() == 0 {
		ctx, d.waiters.stopWaking = context.WithCancel(context.WithoutCancel(ctx))
		go d.wakeLoop(ctx, d.Store.JobsOffered())
	}
	return d.waiters.queue.PushBack(w)
}

func (d *Dispatcher) leave(place *list.Element) {
	d.waiters.mu.Lock()
	defer d.waiters.mu.Unlock()
	close(d.waiters.queue.Remove(place).(*waiter).left)
	if d.waiters.queue.Len() == 0 {
		d.waiters.stopWaking()
	}
}

func (l *waiters) all() []*waiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiters := make([]*waiter, 0, l.queue.Len())
	for place := l.queue.Front(); place != nil; place = place.Next() {
		waiters = append(waiters, place.Value.(*waiter))
	}
	return waiters
}

// wakeLoop wakes each waiter at most once for an offer, so a job that nobody manages
// to claim does not keep it busy.
func (d *Dispatcher) wakeLoop(ctx context.Context, offered <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-offered:
		}
		offered = d.Store.JobsOffered()
		for asleep := d.waiters.all(); len(asleep) > 0 && ctx.Err() == nil; {
			next, err := d.nextToWake(ctx, asleep)
			if err != nil {
				next = 0 // If the store is down, each runner is to hear of it.
			} else if next < 0 {
				break
			}
			asleep[next].wake()
			asleep = slices.Delete(asleep, next, next+1)
		}
	}
}

// nextToWake gives the first waiter who may take the most urgent job that any may, or -1.
// The runner that can resume the job's session comes before the others.
func (d *Dispatcher) nextToWake(ctx context.Context, waiters []*waiter) (int, error) {
	now := d.Now()
	for candidate, err := range d.Store.Candidates(ctx) {
		if err != nil {
			return -1, err
		}
		hasSession := func(w *waiter) bool {
			return w.Runner.Name == candidate.Job.Order.FollowsOn && w.mayTake(candidate, now)
		}
		if next := slices.IndexFunc(waiters, hasSession); next >= 0 {
			return next, nil
		}
		if next := slices.IndexFunc(waiters, func(w *waiter) bool { return w.mayTake(candidate, now) }); next >= 0 {
			return next, nil
		}
	}
	retrying, err := d.Store.PreflightsToRetry(ctx)
	return slices.IndexFunc(waiters, func(w *waiter) bool { return slices.Contains(retrying, w.Runner.ID) }), err
}

// wake returns once the waiter has looked, or has left.
func (w *waiter) wake() {
	looked := make(chan struct{})
	select {
	case w.woken <- looked:
		<-looked
	case <-w.left:
	}
}
