package runner

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
)

// candidate is one generation of a search: an attempt in small, with a worktree,
// a coder and a result of its own.
type candidate struct {
	*attempt
	search  *searching
	request solve.Request
	// unmet is what the goal check wants of it.
	unmet []job.Disposition
}

func (s *searching) newCandidate(request solve.Request) *candidate {
	c := &candidate{attempt: s.aside(fmt.Sprint("candidate ", request.Number)), search: s, request: request}
	if request.Rung == job.AttemptRung { // Most builds have no other to tell it from.
		c.record, c.log = s.record, s.log
	}
	return c
}

// generate builds the candidate, and says how it fared.
func (c *candidate) generate(ctx context.Context) solve.Candidate {
	b, err := c.prepare(ctx)
	if err == nil {
		err = c.work(ctx, b)
	}
	out := solve.Candidate{Candidate: job.Candidate{Number: c.request.Number, Rung: c.request.Rung, Coder: c.result.Coder}, Summary: c.result.Summary}
	if parent := c.request.Parent; parent != nil {
		out.Parent = parent.Number
	}
	if err != nil {
		out.Failure = asFailure(err)
		if out.Problem = c.runner.secrets.Redact(out.Failure.Reason); ctx.Err() != nil {
			out.Problem = context.Cause(ctx).Error()
		}
	} else {
		gate := c.result.Gate
		c.result.Head, out.Tests = c.tree.Head(), b.plan.Tests(gate)
		out.Output = gate.Output
		out.Flawless = gate.Verdict == job.Passed && prompt.StillOpen(c.result.Ledger, c.Order.Brief.Requirements) == nil
	}
	if c.request.Rung != job.AttemptRung {
		c.step("candidate finished", "tests", out.Tests, "problem", out.Problem)
	}
	return out
}

// prepare sets a worktree up before it gets the parent's files, as a resumed job does.
func (c *candidate) prepare(ctx context.Context) (b *bench, err error) {
	own := c.search.bench
	if c.request.Number == 1 {
		first := *own
		first.attempt, c.tree = c.attempt, own.tree
		return &first, nil
	}
	if c.tree, err = own.tree.Spare(own.tree.Start()); err != nil {
		return nil, err
	}
	if parent := c.request.Parent; parent != nil {
		from := c.search.results[parent.Number-1]
		if err := c.tree.PlanFrom(ctx, from.Head); err != nil {
			return nil, err
		}
		c.result.Tier = from.Tier // Fusion has none of its own.
	}
	b, err = c.checkoutWith(ctx, c.tree, own.plan)
	if err != nil {
		return nil, err
	}
	if err := b.setUp(ctx); err != nil {
		return nil, err
	}
	_, err = c.tree.Resume(ctx)
	return b, err
}

func (c *candidate) work(ctx context.Context, b *bench) error {
	task := c.search.task
	if c.request.Number > 1 {
		task.Resumed = c.request.Parent != nil
	}
	e := &editing{bench: b, origin: c.search.fork, duty: &ledgerDuty{result: &c.result, requirements: c.Order.Brief.Requirements, template: task.Template}}
	if err := c.inheritMessage(ctx, &e.wording); err != nil {
		return err
	}
	switch c.request.Rung {
	case job.FusionRung:
		return e.fuse(ctx, c.search, task, c.request)
	case job.GoalRung:
		e.talk = b.converse(ctx, task.Unmet(c.unmet))
	default:
		e.talk = b.converse(ctx, task.Candidate(c.request))
		e.leavesRedTests = c.request.Rung == job.BestOfKRung || c.request.Rung == job.TreeRung
	}
	return e.rounds(ctx)
}

// inheritMessage lets the parent's message stand unless the candidate's coder writes another.
func (c *candidate) inheritMessage(ctx context.Context, w *wording) error {
	if c.request.Parent == nil {
		return nil
	}
	head := c.search.results[c.request.Parent.Number-1].Head
	if head == c.tree.Start() { // The parent made no commit.
		return nil
	}
	text, err := c.tree.Message(ctx, head)
	w.messages = []string{text}
	return err
}
