package solve

import (
	"cmp"
	"slices"

	"github.com/drover/drover/app/job"
)

const (
	// stuckAfter is how many identical failures end a search. So do as many candidates that pass only by changing old tests.
	//
	//drover:limit coders
	stuckAfter = 3
	// maxFusions is the most candidates that fusion gets in one search.
	//
	//drover:limit coders
	maxFusions = 2
	// maxBranches is how many failures tree search refines at once.
	//
	//drover:limit coders
	maxBranches = 2
	// maxShown is how many earlier failures a candidate is told of.
	maxShown = 3
)

// search is a plan with the candidates that it has yielded. Its methods are pure.
type search struct {
	Plan
	built []Candidate
}

func (s *search) rungs() []job.Rung {
	switch {
	case s.Only != "":
		return []job.Rung{s.Only}
	case s.Mode == job.Ladder:
		return []job.Rung{job.AttemptRung, job.BestOfKRung, job.TreeRung, job.FusionRung}
	case s.Mode == job.Max:
		return []job.Rung{job.MaxRung, job.TreeRung, job.FusionRung}
	}
	return []job.Rung{job.AttemptRung}
}

// next returns the candidates to build now, or nil when the search is over.
func (s *search) next() []Request {
	if len(s.built) > 0 && s.outcome() != job.Spent && !s.seeksSounder() {
		return nil
	}
	for _, rung := range s.rungs() {
		parents := s.parentsOn(rung)
		var wave []Request
		for _, parent := range parents[:min(len(parents), s.left())] {
			wave = append(wave, Request{Number: len(s.built) + len(wave) + 1, Rung: rung, Parent: parent, Failures: s.failuresBesides(parent)})
		}
		if wave != nil {
			return wave
		}
	}
	return nil
}

func (s *search) left() int { return max(s.Generations, 1) - len(s.built) }

// parentsOn has one entry for each candidate that a rung wants now: nil for one
// that starts from the base.
func (s *search) parentsOn(rung job.Rung) []*Candidate {
	done := s.count(func(c Candidate) bool { return c.Rung == rung })
	switch {
	case done == 0 && (rung == job.BestOfKRung || rung == job.MaxRung):
		return make([]*Candidate, max(s.Candidates, 1))
	case len(s.built) == 0: // On its own, a later rung has to make its first failure.
		return make([]*Candidate, 1)
	case rung == job.TreeRung:
		return s.branches(done)
	case rung == job.FusionRung && s.CanFuse && done < maxFusions && (done == 0 || s.built[len(s.built)-1].tested()):
		return []*Candidate{new(s.ranked()[0])}
	}
	return nil
}

// branches picks the failures to refine: the most promising of those that have
// been refined least. Its generations go over two rounds or more, so that a
// refinement can be refined in turn, and it leaves fusion up to half.
func (s *search) branches(done int) (parents []*Candidate) {
	allowance := s.left() + done
	if s.CanFuse && s.Only == "" {
		allowance -= min(maxFusions, allowance/2)
	}
	children := func(parent Candidate) int {
		return s.count(func(c Candidate) bool { return c.Parent == parent.Number })
	}
	failures := s.failures()
	slices.SortStableFunc(failures, func(a, b Candidate) int {
		return cmp.Or(children(a)-children(b), a.faults()-b.faults(), b.Parent-a.Parent)
	})
	for i := range min(len(failures), maxBranches, s.Candidates, (allowance+1)/2, allowance-done) {
		parents = append(parents, &failures[i])
	}
	return parents
}

// outcome is Spent for a search that only its budget can end.
func (s *search) outcome() job.Outcome {
	switch best := s.ranked()[0]; {
	case best.Tests == job.Passed:
		return job.Solved
	case best.Tests != job.Failed:
		return job.Unproven
	case s.isStuck(best):
		return job.Stuck
	}
	return job.Spent
}

// seeksSounder reports whether the best so far passes only by weakening tests. When
// several tries have had to, it is the issue that calls for it.
func (s *search) seeksSounder() bool {
	return s.ranked()[0].Weakened && s.count(func(c Candidate) bool { return c.Weakened }) < stuckAfter
}

// isStuck lets a search go on that has got past its repeated failure. Tests that
// print nothing cannot show that two failures are the same.
func (s *search) isStuck(best Candidate) bool {
	seen := map[string]int{}
	for _, failure := range s.failures() {
		symptom := failure.symptom()
		if seen[symptom]++; symptom != "" && seen[symptom] >= stuckAfter && failure.faults() == best.faults() {
			return true
		}
	}
	return false
}

// ranked puts the best first, and of equals the earlier.
func (s *search) ranked() []Candidate {
	return slices.SortedStableFunc(slices.Values(s.built), func(a, b Candidate) int {
		return cmp.Or(a.rank()-b.rank(), a.faults()-b.faults())
	})
}

func (s *search) failures() []Candidate {
	return slices.DeleteFunc(s.ranked(), func(c Candidate) bool { return !c.isRed() })
}

func (s *search) failuresBesides(parent *Candidate) (shown []Candidate) {
	seen := map[string]bool{}
	if parent != nil {
		seen[parent.symptom()] = true
	}
	for _, failure := range s.failures() {
		if symptom := failure.symptom(); !seen[symptom] && len(shown) < maxShown {
			seen[symptom], shown = true, append(shown, failure)
		}
	}
	return shown
}

func (s *search) count(matches func(Candidate) bool) (n int) {
	for _, c := range s.built {
		if matches(c) {
			n++
		}
	}
	return n
}
