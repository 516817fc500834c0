package dispatch

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
)

// lobby holds the claims that are waiting for a job. Were they all to look when
// one is offered, each job would cost a query for each runner. So an usher looks
// for them, and calls one at a time, longest waiting first.
type lobby struct {
	mu      sync.Mutex
	waiters list.List
	// dismiss ends the usher, who is there only while someone waits.
	dismiss context.CancelFunc
}

type waiter struct {
	claimant
	// called gives it a turn to look, and a channel to close when it has.
	called chan chan struct{}
	left   chan struct{}
}

// await looks for a job at once, and then whenever the usher sees one that may suit.
func (d *Dispatcher) await(ctx context.Context, c claimant) (*job.Assignment, error) {
	patience := d.patience(c.Wait, d.Lease/2)
	if patience <= 0 {
		return d.assign(ctx, c)
	}
	timeout := time.NewTimer(onTheSecond(d.Now(), patience))
	defer timeout.Stop()
	w := &waiter{claimant: c, called: make(chan chan struct{}), left: make(chan struct{})}
	defer d.leave(d.enter(ctx, w))

	for looked := make(chan struct{}); ; {
		assignment, err := d.assign(ctx, c)
		close(looked)
		if assignment != nil || err != nil {
			return assignment, err
		}
		select {
		case looked = <-w.called:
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
	d.lobby.mu.Lock()
	defer d.lobby.mu.Unlock()
	if d.lobby.waiters.Len() == 0 {
		ctx, d.lobby.dismiss = context.WithCancel(context.WithoutCancel(ctx))
		go d.usher(ctx, d.Store.JobsOffered())
	}
	return d.lobby.waiters.PushBack(w)
}

func (d *Dispatcher) leave(place *list.Element) {
	d.lobby.mu.Lock()
	defer d.lobby.mu.Unlock()
	close(d.lobby.waiters.Remove(place).(*waiter).left)
	if d.lobby.waiters.Len() == 0 {
		d.lobby.dismiss()
	}
}

func (l *lobby) present() []*waiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiters := make([]*waiter, 0, l.waiters.Len())
	for place := l.waiters.Front(); place != nil; place = place.Next() {
		waiters = append(waiters, place.Value.(*waiter))
	}
	return waiters
}

// usher calls each waiter at most once for an offer, so a job that nobody manages
// to claim does not keep it busy.
func (d *Dispatcher) usher(ctx context.Context, offered <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-offered:
		}
		offered = d.Store.JobsOffered()
		for uncalled := d.lobby.present(); len(uncalled) > 0 && ctx.Err() == nil; {
			next, err := d.nextToCall(ctx, uncalled)
			if err != nil {
				next = 0 // If the store is down, each runner is to hear of it.
			} else if next < 0 {
				break
			}
			uncalled[next].call()
			uncalled = slices.Delete(uncalled, next, next+1)
		}
	}
}

// nextToCall gives the first waiter who may take the most urgent job that any may, or -1.
func (d *Dispatcher) nextToCall(ctx context.Context, waiters []*waiter) (int, error) {
	now := d.Now()
	for candidate, err := range d.Store.Candidates(ctx) {
		if err != nil {
			return -1, err
		}
		if next := slices.IndexFunc(waiters, func(w *waiter) bool { return w.mayTake(candidate, now) }); next >= 0 {
			return next, nil
		}
	}
	retrying, err := d.Store.PreflightsToRetry(ctx)
	return slices.IndexFunc(waiters, func(w *waiter) bool { return slices.Contains(retrying, w.Runner.ID) }), err
}

// call returns once the waiter has looked, or has left.
func (w *waiter) call() {
	looked := make(chan struct{})
	select {
	case w.called <- looked:
		<-looked
	case <-w.left:
	}
}
