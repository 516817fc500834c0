package build

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
	"github.com/drover/drover/runner/internal/work"
)

// checkGoal has a second coder hold the work against the requirements. What it
// finds unmet is mended once, if a generation is left, and otherwise stays open.
func (s *searching) checkGoal(ctx context.Context) error {
	unmet := s.findUnmet(ctx, nil)
	if len(unmet) > 0 && s.generationsLeft() > 0 && s.Overspent() == "" {
		mended, err := s.mend(ctx, unmet)
		if err != nil {
			return err
		}
		if mended {
			unmet = s.findUnmet(ctx, unmet)
		}
	}
	for _, open := range unmet {
		if at := slices.IndexFunc(s.Result.Ledger, func(d job.Disposition) bool { return d.ID == open.ID }); at >= 0 {
			s.Result.Ledger[at] = open
		} else {
			s.Result.Ledger = append(s.Result.Ledger, open)
		}
	}
	return context.Cause(ctx)
}

// findUnmet passes over what the coder has declined, which the pull request says
// already. Without a verdict, what was known before stands.
func (s *searching) findUnmet(ctx context.Context, known []job.Disposition) []job.Disposition {
	task := s.asReader()
	head := s.Tree.Head()
	if len(task.Order.Brief.Requirements) == 0 {
		task.Order.Brief.Requirements = []job.Requirement{job.WholeIssue()}
		task.Order.Reading = s.Result.Reading
	}
	requirements := slices.DeleteFunc(slices.Clone(task.Order.Brief.Requirements), func(r job.Requirement) bool {
		return slices.ContainsFunc(s.Result.Ledger, func(d job.Disposition) bool { return d.ID == r.ID && d.State == job.Declined })
	})
	task.Order.Brief.Requirements = requirements
	if len(requirements) == 0 {
		return nil
	}
	verdict := work.Form[[]job.Disposition]{Name: "goal check", Again: prompt.Malformed, Read: func(reply []string) ([]job.Disposition, error) {
		return prompt.ReadUnmet(reply, requirements)
	}}
	var unmet []job.Disposition
	diff, err := s.Tree.Diff(ctx, s.fork, head)
	if err == nil {
		unmet, err = consult(ctx, s, consultation{role: "goal check", files: head, question: task.GoalCheck(s.fork, head, diff)}, verdict)
	}
	if err != nil {
		s.Note("The goal check gave no verdict: " + work.AsFailure(err).Reason + ".")
		return known
	}
	s.Step("goal check finished", "unmet", len(unmet))
	return unmet
}

// mend builds one more candidate on the chosen one, and keeps it unless the gate or the proof thinks less of it.
func (s *searching) mend(ctx context.Context, unmet []job.Disposition) (kept bool, err error) {
	report := s.Result.Search
	chosen := solve.Candidate{Candidate: job.Candidate{Number: report.Chosen}}
	c := s.newCandidate(solve.Request{Number: len(s.results) + 1, Rung: job.GoalRung, Parent: &chosen})
	c.unmet = unmet
	mended := c.generate(ctx)
	s.collect(c.Job)
	report.Add(mended.Candidate)
	verdict := c.Result.Gate.Verdict
	weakens := mended.Weakened && !s.Result.Proof.NeedsPerson()
	kept = mended.Failure == nil && !weakens && (verdict == job.Passed || verdict == s.Result.Gate.Verdict)
	if kept {
		chosen = mended
		report.Chosen = mended.Number
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return kept, s.Keep(ctx, chosen)
}
