// Package solve searches for work that passes a repository's tests. It decides
// which candidates to build and which to keep; a Workshop does all the I/O.
package solve

import (
	"context"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// Plan is how far one search may go.
type Plan struct {
	job.Solve
	// CanFuse says that the runner has an endpoint for fusion.
	CanFuse bool
}

// Request asks for one candidate.
type Request struct {
	Number int
	Rung   job.Rung
	// Parent is the candidate whose files it starts from, or nil for the base.
	Parent *Candidate
	// Failures are some of the earlier ones besides Parent, each unlike the others.
	Failures []Candidate
}

// Workshop builds and keeps candidates.
type Workshop interface {
	// Build makes these side by side, and returns them in order. In a race, the
	// first that is flawless stops the others. A candidate that goes wrong is no error.
	Build(ctx context.Context, wave []Request, race bool) ([]Candidate, error)
	// Keep makes a candidate the job's work, and discards the worktrees of all others.
	Keep(ctx context.Context, best Candidate) error
	// Overspent says in a sentence which part of the plan's allowance is used up, or is empty.
	Overspent() string
	// Judge picks one of the finalists, and says why in a sentence.
	Judge(ctx context.Context, finalists []Candidate) (Candidate, string)
}

// Run searches until a candidate passes or the plan allows no more, and leaves the
// workshop keeping the chosen one. It fails if no candidate got as far as the tests.
func Run(ctx context.Context, plan Plan, shop Workshop) (job.Search, error) {
	s := search{Plan: plan}
	var overspent string
	for wave := s.next(); wave != nil; wave = s.next() {
		if len(s.built) > 0 {
			if overspent = shop.Overspent(); overspent != "" {
				break
			}
		}
		built, err := shop.Build(ctx, wave, wave[0].Rung != job.MaxRung)
		if err != nil {
			return job.Search{}, err
		}
		s.built = append(s.built, built...)
		if failure := s.fatal(built); failure != nil {
			return job.Search{}, failure
		}
		if err := shop.Keep(ctx, s.ranked()[0]); err != nil {
			return job.Search{}, err
		}
	}
	chosen, reason := s.ranked()[0], ""
	if finalists := s.finalists(); len(finalists) > 1 {
		chosen, reason = shop.Judge(ctx, finalists)
	}
	if chosen.Weakened {
		reason = "No try passed them without changing the old ones. " + reason
	}
	report := job.Search{Outcome: s.outcome(), Chosen: chosen.Number, Rung: chosen.Rung, Reason: strings.TrimSpace(overspent + " " + reason)}
	for _, c := range s.built {
		report.Add(c.Candidate)
	}
	return report, shop.Keep(ctx, chosen)
}

// fatal returns the failure that ends the job after a wave. A wave that only met
// an outage says nothing of the task, so the job had better go on later.
func (s *search) fatal(wave []Candidate) *job.Failure {
	if !slices.ContainsFunc(s.built, Candidate.tested) {
		return wave[0].Failure
	}
	if wave[0].Rung == job.FusionRung || slices.ContainsFunc(wave, func(c Candidate) bool { return !c.metOutage() }) {
		return nil
	}
	return wave[0].Failure
}

// finalists are those that only a judge can tell apart, which max mode alone asks.
func (s *search) finalists() []Candidate {
	if s.rungs()[0] != job.MaxRung {
		return nil
	}
	ranked := s.ranked()
	best := ranked[0]
	ranked = slices.DeleteFunc(ranked, func(c Candidate) bool { return c.rank() != best.rank() })
	return ranked[:min(len(ranked), s.Candidates)]
}
