// Package base has the work that is done on the base branch alone: the
// preflight, working out setup and gate, and the chores that propose changes.
package base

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
	"github.com/drover/drover/runner/internal/work"
)

// preflightTimeout bounds setup and gate together, unless the order does.
const preflightTimeout = 15 * time.Minute

// Preflights remember, for each repository, the last base that let work through.
type Preflights struct {
	mu     sync.Mutex
	byRepo map[int64]chan clearance
}

type clearance struct {
	// base names the base's files, with the commands that ran on them.
	base     job.Fingerprint
	commands job.Commands
	// discovery is the number of the one that was in force.
	discovery int
	// passed says that the gate did, so this runner has what it needs.
	passed bool
}

// covers reports whether a job's base needs no trial.
func (c clearance) covers(j *work.Job, base work.BasePass) bool {
	sameCommands := c.discovery == j.Discovery.Number && c.commands.Equal(j.Order.Commands)
	switch {
	case j.Discovery.Retried:
		return false
	case sameCommands && c.base == base.Subject:
		return true
	case guessIsUntested(j):
		return false
	}
	return base.Here || base.OnAnyRunner && sameCommands && c.passed
}

// update gives one job at a time the repository's clearance to replace, so that
// builds that start together share one preflight.
func (p *Preflights) update(ctx context.Context, repo int64, change func(*clearance) error) error {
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

// Run is the preflight job, which always tries the base afresh.
func (p *Preflights) Run(ctx context.Context, j *work.Job) error {
	return p.update(ctx, j.Repo.ID, func(last *clearance) error {
		tried, err := clearBase(ctx, j, last)
		j.Result.Gate = tried.outcome
		err = ignoreAbsentCoder(err)
		if err != nil || !tried.failed() {
			return err
		}
		return redBase(j, tried)
	})
}

// Require comes before a build. A build that asks for no preflight is never
// held, and has the base tried only to put a new guess to the test. What another
// card's unmerged work does to the commands must not be learnt, so that is never tried.
// Nor is a base that lacks a submodule for this job alone.
func (p *Preflights) Require(ctx context.Context, j *work.Job) error {
	if j.Order.IsStacked() || j.MayLackSubmodules() || !j.Order.Preflight && !guessIsUntested(j) {
		return nil
	}
	return p.update(ctx, j.Repo.ID, func(last *clearance) error {
		if last.discovery > j.Discovery.Number { // It was made since this job was claimed.
			latest, err := j.Host.Service.LatestDiscovery(ctx, j.Attempt)
			if err != nil {
				return err
			}
			j.Discovery = latest
		}
		base, err := j.PassOfBase(ctx)
		if err != nil {
			return err
		}
		if last.covers(j, base) {
			if base.Here || base.OnAnyRunner {
				j.Result.Preflight = job.Gate{Verdict: job.Passed, Command: j.CurrentPlan().GateCommand(), Base: j.Tree.Base()}
			}
			return nil
		}
		tried, err := clearBase(ctx, j, last)
		if err != nil || !tried.failed() {
			return err
		}
		failure := redBase(j, tried)
		if j.Order.Preflight {
			return failure
		}
		j.Note(failure.Reason)
		return nil
	})
}

// clearBase lets work through unless a command fails: running out of time proves nothing.
func clearBase(ctx context.Context, j *work.Job, last *clearance) (baseTrial, error) {
	*last = clearance{}
	tried, err := tryBase(ctx, j)
	if err == nil {
		tried, err = mendGuess(ctx, j, tried)
	}
	if tried.outcome.Verdict != "" && ctx.Err() == nil {
		j.Result.Preflight = job.Gate{Verdict: tried.outcome.Verdict, Command: tried.outcome.Command, Base: j.Tree.Base()}
	}
	if err != nil || tried.failed() {
		return tried, err
	}
	base, err := j.PassOfBase(ctx)
	if err == nil {
		*last = clearance{base: base.Subject, commands: j.Order.Commands, discovery: j.Discovery.Number, passed: tried.outcome.Verdict == job.Passed}
	}
	return tried, err
}

// redBase names the cause first, because the reason may be cut.
func redBase(j *work.Job, tried baseTrial) *job.Failure {
	outcome := tried.outcome
	command := markdown.Command(markdown.Cut(outcome.Command, 200))
	reason := fmt.Sprintf("%s fails on %s at %s, before any change%s", command, j.Order.Base, outcome.Base.Short(), tried.plan.Explain(outcome))
	if problem := j.Discovery.Problem; problem != "" && tried.plan.Guessed(outcome) {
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

func tryBase(ctx context.Context, j *work.Job) (tried baseTrial, err error) {
	j.Tree.NoteWarming()
	err = onSpareBase(ctx, j, func(co *work.Checkout) error {
		tried, err = try(ctx, co)
		return err
	})
	return tried, err
}

// onSpareBase gives use a worktree of its own, so that nothing that it leaves
// behind can pass for the coder's work.
func onSpareBase(ctx context.Context, j *work.Job, use func(*work.Checkout) error) error {
	clean, err := j.Tree.Spare(j.Tree.Base())
	if err != nil {
		return err
	}
	defer clean.Remove(ctx)
	co, err := j.CheckOut(ctx, clean)
	if err != nil {
		return err
	}
	return use(co)
}

// try runs setup and the gate in a worktree that has the clean base.
func try(ctx context.Context, co *work.Checkout) (baseTrial, error) {
	co.Begin(job.PreflightStep, "preflight started", "base", co.Tree.Base().Short())
	bounded, cancel := context.WithTimeout(ctx, cmp.Or(co.Order.Commands.PreflightTimeout.Duration(), preflightTimeout))
	defer cancel()
	tried := baseTrial{plan: co.Plan}
	err := co.RunOnBase(ctx, func(base *work.Checkout) {
		tried.outcome = base.Plan.Preflight(bounded, base.SetupShell(), base.GateShell())
	})
	tried.outcome.Base = co.Tree.Base()
	co.Step("preflight finished", "verdict", tried.outcome.Verdict)
	if err != nil {
		return tried, err
	}
	leftovers, err := co.Tree.Leftovers(ctx)
	tried.leftovers = leftovers
	return tried, err
}
