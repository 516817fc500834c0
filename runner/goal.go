package runner

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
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
		if at := slices.IndexFunc(s.result.Ledger, func(d job.Disposition) bool { return d.ID == open.ID }); at >= 0 {
			s.result.Ledger[at] = open
		} else {
			s.result.Ledger = append(s.result.Ledger, open)
		}
	}
	return context.Cause(ctx)
}

// findUnmet passes over what the coder has declined, which the pull request says
// already. Without a verdict, what was known before stands.
func (s *searching) findUnmet(ctx context.Context, known []job.Disposition) []job.Disposition {
	task, head := s.asReader(), s.tree.Head()
	if len(task.Order.Brief.Requirements) == 0 {
		task.Order.Brief.Requirements = []job.Requirement{job.WholeIssue()}
		task.Order.Reading = s.result.Reading
	}
	requirements := slices.DeleteFunc(slices.Clone(task.Order.Brief.Requirements), func(r job.Requirement) bool {
		return slices.ContainsFunc(s.result.Ledger, func(d job.Disposition) bool { return d.ID == r.ID && d.State == job.Declined })
	})
	if task.Order.Brief.Requirements = requirements; len(requirements) == 0 {
		return nil
	}
	verdict := form[[]job.Disposition]{name: "goal check", again: prompt.Malformed, read: func(reply []string) ([]job.Disposition, error) {
		return prompt.ReadUnmet(reply, requirements)
	}}
	var unmet []job.Disposition
	diff, err := s.tree.Diff(ctx, s.fork, head)
	if err == nil {
		unmet, err = consult(ctx, s, consultation{role: "goal check", files: head, question: task.GoalCheck(s.fork, head, diff)}, verdict)
	}
	if err != nil {
		s.note("The goal check gave no verdict: " + asFailure(err).Reason + ".")
		return known
	}
	s.step("goal check finished", "unmet", len(unmet))
	return unmet
}

// mend builds one more candidate on the chosen one, and keeps it unless the gate thinks less of it.
func (s *searching) mend(ctx context.Context, unmet []job.Disposition) (kept bool, err error) {
	report := s.result.Search
	chosen := solve.Candidate{Candidate: job.Candidate{Number: report.Chosen}}
	c := s.newCandidate(solve.Request{Number: len(s.results) + 1, Rung: job.GoalRung, Parent: &chosen})
	c.unmet = unmet
	mended := c.generate(ctx)
	s.collect(c.attempt)
	report.Add(mended.Candidate)
	verdict := c.result.Gate.Verdict
	if kept = mended.Failure == nil && (verdict == job.Passed || verdict == s.result.Gate.Verdict); kept {
		chosen, report.Chosen = mended, mended.Number
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return kept, s.Keep(ctx, chosen)
}
