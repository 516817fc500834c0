package landing

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// startGrace is how long an expected check gets to start, once all others have passed.
//
//drover:limit merging
const startGrace = 5 * time.Minute

// awaitExpected holds a merge for the checks that have yet to start. A quick one,
// such as a licence check, can pass before CI has reported anything.
func awaitExpected(s State, in view) (State, rule.Step) {
	if !mergesByItself(s, in) || !in.Policy.CI || in.Pull.Draft {
		s.Evidence.QuietSince = time.Time{}
		return s, pass
	}
	if s.Evidence.Expected == nil {
		s.Evidence.Expected = new(in.expectations(s.Evidence.Started))
	}
	checks := in.Pull.Checks.Theirs()
	all := *s.Evidence.Expected
	missing := unmet(all, checks)
	if len(missing) == 0 {
		return s, pass
	}
	if s.Evidence.QuietSince.IsZero() {
		s.Evidence.QuietSince = in.Now
	}

	usual := slices.DeleteFunc(slices.Clone(all), func(e Expectation) bool { return e.Own })
	steady := slices.DeleteFunc(slices.Clone(all), func(e Expectation) bool { return !e.Steady })
	missingUsual := unmet(usual, checks)
	grace := min(startGrace, in.Policy.Timeouts.CI)
	switch deadline := s.Evidence.QuietSince.Add(grace); {
	case in.Now.Before(deadline) && len(missingUsual) == 0:
		return s, rule.Wait("Waiting for %s to start, as on an earlier commit of the pull request.", prose.Quoted(missing)).Until(deadline)
	case in.Now.Before(deadline):
		return s, rule.Wait("Waiting for %s to start, as on `%s` or its last pull request.", prose.Quoted(missingUsual), in.Base.Name).Until(deadline)
	case noneStarted(usual, checks) || noneStarted(steady, checks):
		reason := fmt.Sprintf("After %s, none of the checks that `%s` usually gets has started: %s.", prose.Spoken(grace), in.Base.Name, prose.Quoted(missingUsual))
		return s, rule.Blocked(rule.Block{Class: rule.BlockCI, Reason: reason},
			"Waiting for someone with write access to get CI started, or to merge the pull request.")
	}
	note := fmt.Sprintf("%s did not start on %s within %s, and Drover went on without that.", prose.Quoted(missing), in.Pull.Head.Short(), prose.Spoken(grace))
	return s, rule.Step{Notes: []string{note}}
}

// unmet names the expected checks that have not started.
func unmet(expected []Expectation, checks forge.Checks) (names []string) {
	for _, expectation := range expected {
		if !expectation.isMetBy(checks) {
			names = append(names, expectation.Name)
		}
	}
	return names
}

func noneStarted(expected []Expectation, checks forge.Checks) bool {
	return len(expected) > 0 && len(unmet(expected, checks)) == len(expected)
}
