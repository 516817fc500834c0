package runner

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/runner/internal/gate"
)

// preflightTimeout bounds setup and gate together, unless the order does.
const preflightTimeout = 15 * time.Minute

// preflights remember, for each repository, the last base that let work through.
type preflights struct {
	mu     sync.Mutex
	byRepo map[int64]chan clearance
}

type clearance struct {
	base     job.SHA
	commands job.Commands
	// discovery is the number of the one that was in force.
	discovery int
}

// update gives one job at a time the repository's clearance to replace, so that
// builds that start together share one preflight.
func (p *preflights) update(ctx context.Context, repo int64, change func(*clearance) error) error {
	p.mu.Lock()
	if p.byRepo == nil {
		p.byRepo = map[int64]chan clearance{}
	}
	slot := p.byRepo[repo]
	if slot == nil {
		slot = make(chan clearance, 1)
		slot <- clearance{}
		p.byRepo[repo] = slot
	}
	p.mu.Unlock()
	select {
	case last := <-slot:
		defer func() { slot <- last }()
		return change(&last)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// preflight is the job of that kind, which always runs afresh.
func (a *attempt) preflight(ctx context.Context) error {
	return a.runner.preflights.update(ctx, a.Repo.ID, func(last *clearance) error {
		tried, err := a.clearBase(ctx, last)
		a.result.Gate = tried.outcome
		if err = ignoreAbsentCoder(err); err != nil || !tried.failed() {
			return err
		}
		return a.redBase(tried)
	})
}

// preflightOnce comes before a build. A build that asks for no preflight is never
// held, and has the base tried only to put a new guess to the test.
func (a *attempt) preflightOnce(ctx context.Context) error {
	if !a.Order.Preflight && !a.guessIsUntested() {
		return nil
	}
	return a.runner.preflights.update(ctx, a.Repo.ID, func(last *clearance) error {
		if last.discovery > a.Discovery.Number { // It was made since this job was claimed.
			latest, err := a.runner.service.LatestDiscovery(ctx, a.Attempt)
			if err != nil {
				return err
			}
			a.Discovery = latest
		}
		if *last == a.clearance() && !a.Discovery.Retried {
			return nil
		}
		tried, err := a.clearBase(ctx, last)
		if err != nil || !tried.failed() {
			return err
		}
		failure := a.redBase(tried)
		if a.Order.Preflight {
			return failure
		}
		a.note(failure.Reason)
		return nil
	})
}

func (a *attempt) clearance() clearance {
	return clearance{base: a.tree.Base(), commands: a.Order.Commands, discovery: a.Discovery.Number}
}

// clearBase lets work through unless a command fails: running out of time proves nothing.
func (a *attempt) clearBase(ctx context.Context, last *clearance) (baseTrial, error) {
	*last = clearance{}
	tried, err := a.tryBase(ctx)
	if err == nil {
		tried, err = a.mendGuess(ctx, tried)
	}
	if err == nil && !tried.failed() {
		*last = a.clearance()
	}
	return tried, err
}

// redBase names the cause first, because the reason may be cut.
func (a *attempt) redBase(tried baseTrial) *job.Failure {
	outcome := tried.outcome
	command := markdown.Code(markdown.Cut(outcome.Command, 200))
	reason := fmt.Sprintf("%s fails on %s at %s, before any change%s", command, a.Order.Base, outcome.Base.Short(), tried.plan.Explain(outcome))
	if problem := a.Discovery.Problem; problem != "" && tried.plan.Guessed(outcome) {
		reason += ". A coder found nothing better: " + problem
	}
	return &job.Failure{Class: job.PreflightFailed, Reason: strings.TrimSuffix(reason, ".") + ".", Output: outcome.Output}
}

// baseTrial is how a plan's setup and gate fared on a clean base.
type baseTrial struct {
	plan    gate.Plan
	outcome job.Gate
	// leftovers are what they changed that git does not ignore.
	leftovers []string
}

func (t baseTrial) failed() bool { return t.outcome.Verdict == job.Failed }

func (a *attempt) tryBase(ctx context.Context) (tried baseTrial, err error) {
	err = a.onSpareBase(ctx, func(b *bench) error {
		tried, err = b.try(ctx)
		return err
	})
	return tried, err
}

// onSpareBase gives use a worktree of its own, so that nothing that it leaves
// behind can pass for the coder's work.
func (a *attempt) onSpareBase(ctx context.Context, use func(*bench) error) error {
	clean, err := a.tree.Spare(a.tree.Base())
	if err != nil {
		return err
	}
	defer clean.Remove(ctx)
	b, err := a.checkout(ctx, clean)
	if err != nil {
		return err
	}
	b.useGateCaches()
	return use(b)
}

// try runs setup and the gate in a worktree that has the clean base.
func (b *bench) try(ctx context.Context) (baseTrial, error) {
	b.begin(job.PreflightStep, "preflight started", "base", b.tree.Base().Short())
	bounded, cancel := context.WithTimeout(ctx, cmp.Or(b.Order.Commands.PreflightTimeout.Duration(), preflightTimeout))
	defer cancel()
	tried := baseTrial{plan: b.plan, outcome: b.plan.Preflight(bounded, b.setupShell(), b.gateShell())}
	tried.outcome.Base = b.tree.Base()
	b.step("preflight finished", "verdict", tried.outcome.Verdict)
	if ctx.Err() != nil {
		return tried, context.Cause(ctx)
	}
	leftovers, err := b.tree.Leftovers(ctx)
	tried.leftovers = leftovers
	return tried, err
}
