package faults

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
)

// claimPace is the time between an idle runner's claims. An offer wakes it sooner.
const claimPace = 2 * time.Minute

var errNoAnswer = fmt.Errorf("%w: the service does not answer", errInjected)

// runner does one job at a time, through the dispatcher's own calls.
type runner struct {
	*world
	name      string
	busy      bool
	nextClaim time.Time
}

func newRunner(w *world, name string) *runner {
	r := &runner{world: w, name: name}
	r.claimIn(w.upTo(time.Second))
	return r
}

func (r *runner) claimIn(d time.Duration) {
	at := now().Add(d)
	if !r.nextClaim.IsZero() && r.nextClaim.Before(at) {
		return
	}
	r.nextClaim = at
	r.after(d, func() {
		if at.Equal(r.nextClaim) && !r.busy {
			r.busy, r.nextClaim = true, time.Time{}
			r.start(r.claim)
		}
	})
}

func (r *runner) claim() {
	r.oracle.comesBack(r.name)
	var offer job.Offer
	err := r.ask(func(ctx context.Context, d *dispatch.Dispatcher) (err error) {
		offer, err = d.Claim(ctx, r.token, job.Claim{Protocol: job.Protocol, Runner: job.Runner{
			ID: job.RunnerID(r.name), Name: r.name, Slots: 1, Coders: []job.Coder{{Name: "coder"}},
			Kinds: []job.Kind{job.Build, job.Fix, job.Resolve, job.Restack, job.Review, job.Prove, job.Verify, job.Task, job.Plan, job.Refine, job.Ask, job.OneOffFix},
		}})
		return err
	})
	next := offer.Pause.Duration()
	if err != nil {
		next = r.upTo(10 * time.Second)
	} else if offer.Assignment != nil {
		(&work{runner: r, Assignment: *offer.Assignment}).do()
	}
	if !r.nextClaim.IsZero() {
		next = min(next, max(time.Until(r.nextClaim), 0))
	}
	r.busy, r.nextClaim = false, time.Time{}
	r.claimIn(next)
}

// ask makes one request, which may take effect without an answer.
func (r *runner) ask(request func(context.Context, *dispatch.Dispatcher) error) error {
	replica := r.anyReplica()
	if replica == nil || r.over {
		return errNoAnswer
	}
	err := request(context.Background(), replica.newCall("for "+r.name).dispatcher())
	_, refused := errors.AsType[*dispatch.PushRefused](err)
	if !refused && !dispatch.Fenced(err) && !errors.Is(err, errInjected) {
		r.must(err)
	}
	if r.chance(r.weather.LosesAnswer) {
		r.log("%s loses an answer", r.name)
		return errNoAnswer
	}
	return err
}

// insist repeats a request until it has an answer.
func (r *runner) insist(request func(context.Context, *dispatch.Dispatcher) error) error {
	for {
		if err := r.ask(request); !errors.Is(err, errInjected) || r.over {
			return err
		}
		r.pause(r.upTo(10 * time.Second))
	}
}
