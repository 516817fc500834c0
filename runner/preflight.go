package runner

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/workspace"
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
	return a.runner.preflights.update(ctx, a.Repo.ID, func(last *clearance) (err error) {
		a.result.Gate, err = a.tryBase(ctx, a.tree, last)
		return err
	})
}

// preflightOnce comes before a build. It has a worktree of its own, so that
// nothing that it leaves behind can pass for the coder's work.
func (a *attempt) preflightOnce(ctx context.Context) error {
	return a.runner.preflights.update(ctx, a.Repo.ID, func(last *clearance) error {
		if *last == a.clearance() {
			return nil
		}
		clean, err := a.tree.Spare(a.tree.Base())
		if err != nil {
			return err
		}
		defer clean.Remove(ctx)
		_, err = a.tryBase(ctx, clean, last)
		return err
	})
}

func (a *attempt) clearance() clearance { return clearance{a.tree.Base(), a.Order.Commands} }

// tryBase lets work through unless a command fails: running out of time proves nothing.
func (a *attempt) tryBase(ctx context.Context, tree *workspace.Tree, last *clearance) (job.Gate, error) {
	*last = clearance{}
	b, err := a.checkout(ctx, tree)
	if err != nil {
		return job.Gate{}, err
	}
	a.begin(job.PreflightStep, "preflight started", "base", tree.Base().Short())
	bounded, cancel := context.WithTimeout(ctx, cmp.Or(a.Order.Commands.PreflightTimeout.Duration(), preflightTimeout))
	defer cancel()
	outcome := b.plan.Preflight(bounded, b.setupShell(), b.gateShell())
	outcome.Base = tree.Base()
	a.step("preflight finished", "verdict", outcome.Verdict)
	switch {
	case ctx.Err() != nil:
		return outcome, context.Cause(ctx)
	case outcome.Verdict == job.Failed:
		return outcome, &job.Failure{
			Class: job.PreflightFailed, Reason: fmt.Sprintf("%q fails on %s at %s, before any change", outcome.Command, a.Order.Base, tree.Base().Short()), Output: outcome.Output,
		}
	}
	*last = a.clearance()
	return outcome, nil
}
