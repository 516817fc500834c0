package query

import (
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// What Abridge keeps.
const (
	briefText  = 8000
	briefLine  = 300
	briefItems = 20
)

// Abridge keeps the start of long texts and lists, and the end of the card's past.
func (c Card) Abridge() Card {
	c.Abridged, c.Spec, c.Summary = true, markdown.Cut(c.Spec, briefText), ""
	c.Reading = nil
	c.Evidence = nil
	if full := c.Proof; full != nil {
		outcomes := job.Proof{Head: full.Head, Base: full.Base, Old: job.OldTests{Outcome: full.Old.Outcome}, New: job.NewTests{Outcome: full.New.Outcome}}
		c.Proof = &CardProof{Proof: outcomes, Lines: full.Lines, Outdated: full.Outdated}
	}
	c.Asks = slices.Clone(c.Asks[max(len(c.Asks)-1, 0):])
	for i, ask := range c.Asks {
		c.Asks[i].Question = markdown.Cut(ask.Question, briefLine)
		c.Asks[i].Answer = markdown.Cut(ask.Answer, briefText)
	}
	c.Notes = slices.Clone(last(c.Notes))
	for i := range c.Notes {
		c.Notes[i].Text = markdown.Cut(c.Notes[i].Text, briefLine)
	}
	if full := c.Outline; full != nil {
		c.Outline = &job.Outline{Summary: full.Summary, Objections: full.Objections}
	}
	c.Ledger, c.Files, c.Blocks, c.SubIssues = slices.Clone(first(c.Ledger)), first(c.Files), first(c.Blocks), first(c.SubIssues)
	for i := range c.Ledger {
		c.Ledger[i].Text, c.Ledger[i].Reason = markdown.Cut(c.Ledger[i].Text, briefLine), markdown.Cut(c.Ledger[i].Reason, briefLine)
	}
	c.Attempts, c.History = slices.Clone(last(c.Attempts)), slices.Clone(last(c.History))
	for i := range c.History {
		c.History[i].Detail = markdown.Cut(c.History[i].Detail, briefLine)
	}
	for i, run := range c.Attempts {
		c.Attempts[i] = run.outline()
	}
	return c
}

// Abridge ends the page halfway.
func (p BoardPage) Abridge() BoardPage {
	if half := len(p.Boards) / 2; half > 0 {
		p.Boards, p.Next = p.Boards[:half], p.Boards[half-1].position()
	}
	return p
}

// Abridge ends the page halfway.
func (p CardPage) Abridge() CardPage {
	if half := len(p.Cards) / 2; half > 0 {
		p.Cards, p.Next = p.Cards[:half], p.Cards[half-1].position()
	}
	return p
}

// Abridge ends the page of boards halfway, and keeps the start of each remote's queue.
func (r Rollup) Abridge() Rollup {
	r.Remotes = slices.Clone(r.Remotes)
	for i, remote := range r.Remotes {
		r.Remotes[i].Queued = first(remote.Queued)
	}
	if half := len(r.Boards) / 2; half > 0 {
		r.Boards, r.Next = r.Boards[:half], r.Boards[half-1].position()
	}
	return r
}

// Abridge leaves the later half of the events for the next diff.
func (d Diff) Abridge() Diff {
	if half := len(d.Events) / 2; half > 0 {
		d.Events, d.Cursor, d.More = d.Events[:half], d.Events[half-1].Cursor, true
	}
	return d
}

// Abridge keeps the half of the cards that comes first.
func (p Plan) Abridge() Plan {
	head, _ := Render(p.Head(len(p.Cards)/2), p.format) // The format has been checked.
	return head
}

func first[T any](items []T) []T { return items[:min(len(items), briefItems)] }
func last[T any](items []T) []T  { return items[max(len(items)-briefItems, 0):] }

// outline keeps how a run ended, and drops what was said and printed.
func (r Run) outline() Run {
	if full := r.Result; full != nil {
		r.Result = &job.Result{Head: full.Head, Gate: job.Gate{Verdict: full.Gate.Verdict}, Coder: full.Coder, Usage: full.Usage}
		if search := full.Search; search != nil {
			r.Result.Search = &job.Search{Outcome: search.Outcome, Chosen: search.Chosen, Rung: search.Rung, Generations: search.Generations}
		}
		if full.Failure != nil {
			r.Result.Failure = &job.Failure{Class: full.Failure.Class, Reason: markdown.Cut(full.Failure.Reason, briefLine)}
		}
	}
	return r
}
