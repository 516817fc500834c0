package build

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
	"github.com/drover/drover/runner/internal/work"
)

// candidate is one generation of a search: a job in small, with a worktree,
// a coder and a result of its own.
type candidate struct {
	*work.Job
	search  *searching
	request solve.Request
	// unmet is what the goal check wants of it.
	unmet []job.Disposition
}

func (s *searching) newCandidate(request solve.Request) *candidate {
	c := &candidate{Job: s.Child(fmt.Sprint("candidate ", request.Number)), search: s, request: request}
	if request.Rung == job.AttemptRung { // Most builds have no other to tell it from.
		c.Record = s.Record
		c.Log = s.Log
	}
	return c
}

// generate builds the candidate, and says how it fared.
func (c *candidate) generate(ctx context.Context) solve.Candidate {
	co, err := c.prepare(ctx)
	if err == nil {
		err = c.edit(ctx, co)
	}
	out := solve.Candidate{Candidate: job.Candidate{Number: c.request.Number, Rung: c.request.Rung, Coder: c.Result.Coder}, Summary: c.Result.Summary}
	if parent := c.request.Parent; parent != nil {
		out.Parent = parent.Number
	}
	if err != nil {
		out.Failure = work.AsFailure(err)
		out.Problem = c.Host.Secrets.Redact(out.Failure.Reason)
		if ctx.Err() != nil {
			out.Problem = context.Cause(ctx).Error()
		}
	} else {
		gate := c.Result.Gate
		c.Result.Head = c.Tree.Head()
		out.Tests = co.Plan.Tests(gate)
		out.Output = gate.Output
		out.Flawless = gate.Verdict == job.Passed && prompt.StillOpen(c.Result.Ledger, c.Order.Brief.Requirements) == nil
		weigh(&out, c.Result.Proof)
	}
	if c.request.Rung != job.AttemptRung {
		c.Step("candidate finished", "tests", out.Tests, "problem", out.Problem)
	}
	return out
}

// weigh adds what the proof says of a candidate. There is none if proofs are off.
func weigh(c *solve.Candidate, proof *job.Proof) {
	if proof == nil {
		return
	}
	c.Flawless = c.Flawless && !proof.NeedsPerson()
	c.Bites = proof.New.Outcome.Bite()
	c.Weakened = proof.Old.Outcome == job.OldBroken
	if c.Weakened {
		c.Output = prompt.BrokenTests(proof.Old)
	}
}

// prepare sets a worktree up before it gets the parent's files, as a resumed job does.
func (c *candidate) prepare(ctx context.Context) (co *work.Checkout, err error) {
	own := c.search.Checkout
	if c.request.Number == 1 {
		first := *own
		first.Job = c.Job
		c.Tree = own.Tree
		return &first, nil
	}
	c.Tree, err = own.Tree.Spare(own.Tree.Start())
	if err != nil {
		return nil, err
	}
	if parent := c.request.Parent; parent != nil {
		from := c.search.results[parent.Number-1]
		if err := c.Tree.PlanFrom(ctx, from.Head); err != nil {
			return nil, err
		}
		c.Result.Tier = from.Tier // Fusion has none of its own.
		c.Result.Exhibits = from.Exhibits
	}
	co, err = c.CheckOutWith(ctx, c.Tree, own.Plan)
	if err != nil {
		return nil, err
	}
	if err := co.SetUp(ctx); err != nil {
		return nil, err
	}
	_, err = c.Tree.Resume(ctx)
	return co, err
}

func (c *candidate) edit(ctx context.Context, co *work.Checkout) error {
	task := c.search.task
	if c.request.Number > 1 {
		task.Resumed = c.request.Parent != nil
		task.Order.MayAsk = false
	}
	e := &work.Editor{Checkout: co, Origin: c.search.fork, Duty: &work.LedgerDuty{Result: &c.Result, Requirements: c.Order.Brief.Requirements, Template: task.Template}}
	if err := c.inheritMessage(ctx, &e.Wording); err != nil {
		return err
	}
	switch c.request.Rung {
	case job.FusionRung:
		return fuse(ctx, e, c.search, task, c.request)
	case job.GoalRung:
		e.Talk = co.Converse(ctx, task.Unmet(c.unmet))
	default:
		e.Talk = c.converse(ctx, co, task)
		e.LeavesRedTests = c.request.Rung == job.BestOfKRung || c.request.Rung == job.TreeRung
	}
	return e.Rounds(ctx)
}

// converse has only the first candidate lead, since it is built in the job's own worktree.
func (c *candidate) converse(ctx context.Context, co *work.Checkout, task prompt.Task) *work.Conversation {
	if c.request.Number > 1 {
		return co.Converse(ctx, task.Candidate(c.request))
	}
	return co.Lead(ctx, task, func(t prompt.Task) string { return t.Candidate(c.request) })
}

// inheritMessage lets the parent's message stand unless the candidate's coder writes another.
func (c *candidate) inheritMessage(ctx context.Context, w *work.Wording) error {
	if c.request.Parent == nil {
		return nil
	}
	head := c.search.results[c.request.Parent.Number-1].Head
	if head == c.Tree.Start() { // The parent made no commit.
		return nil
	}
	text, err := c.Tree.Message(ctx, head)
	w.Messages = []string{text}
	return err
}
