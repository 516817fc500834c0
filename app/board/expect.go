package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job/workflow"
	"github.com/drover/drover/app/prose"
)

// startGrace is how long an expected check gets to start, once all others have passed.
const startGrace = 5 * time.Minute

// Expectation is a check that should start on a head. For Actions it is a whole
// workflow, since the names of jobs vary with their matrix.
type Expectation struct {
	Name string `json:"name"`
	// File is a workflow's. Event is empty if a run for any event will do.
	File  string `json:"file,omitempty"`
	Event string `json:"event,omitempty"`
	// Own is true of one that only this pull request's earlier heads have had.
	Own bool `json:"own,omitempty"`
	// Steady is true of one that both the base and its last pull request had, as CI
	// does and a licence check does not.
	Steady bool `json:"steady,omitempty"`
}

func expectationOf(check forge.Check) Expectation {
	if check.Trigger.File == "" {
		return Expectation{Name: check.Name}
	}
	return Expectation{Name: check.Trigger.Workflow, File: check.Trigger.File, Event: check.Trigger.Event}
}

func (e Expectation) isMetBy(checks forge.Checks) bool {
	return slices.ContainsFunc(checks, func(check forge.Check) bool {
		if e.File == "" {
			return check.Name == e.Name
		}
		return check.Trigger.File == e.File && (e.Event == "" || check.Trigger.Event == e.Event)
	})
}

// maxStarted bounds Evidence.Started, since a check may have a new name on each head.
const maxStarted = 100

// observeStarts remembers a head's checks, so that they are expected on the next.
func (e *Evidence) observeStarts(checks forge.Checks) {
	for _, check := range checks.Reported() {
		started := expectationOf(check)
		if len(e.Started) < maxStarted && !slices.Contains(e.Started, started) {
			e.Started = append(slices.Clip(e.Started), started)
		}
	}
}

// awaitExpected holds a merge for the checks that have yet to start. A quick one,
// such as a licence check, can pass before CI has reported anything.
func awaitExpected(s *situation) bool {
	evidence, checks := &s.card.Evidence, s.Pull.Checks.Theirs()
	if !s.mergesByItself() || !s.policy.CI || s.Pull.Draft {
		evidence.QuietSince = time.Time{}
		return false
	}
	if evidence.Expected == nil {
		evidence.Expected = new(s.expectations())
	}
	all := *evidence.Expected
	usual := slices.DeleteFunc(slices.Clone(all), func(e Expectation) bool { return e.Own })
	steady := slices.DeleteFunc(slices.Clone(all), func(e Expectation) bool { return !e.Steady })
	missing, missingUsual := unmet(all, checks), unmet(usual, checks)
	if len(missing) == 0 {
		return false
	}
	if evidence.QuietSince.IsZero() {
		evidence.QuietSince = s.now
	}
	grace := min(startGrace, s.policy.Timeouts.CI)
	switch deadline := evidence.QuietSince.Add(grace); {
	case s.now.Before(deadline):
		s.lookAgain(deadline)
		if len(missingUsual) == 0 {
			return s.await("Waiting for %s to start, as on an earlier commit of the pull request.", prose.Quoted(missing))
		}
		return s.await("Waiting for %s to start, as on `%s` or its last pull request.", prose.Quoted(missingUsual), s.Base.Name)
	case noneStarted(usual, checks) || noneStarted(steady, checks):
		reason := fmt.Sprintf("After %s, none of the checks that `%s` usually gets has started: %s.", prose.Spoken(grace), s.Base.Name, prose.Quoted(missingUsual))
		return s.block(InReview, Block{Class: BlockCI, Reason: reason},
			"Waiting for someone with write access to get CI started, or to merge the pull request.")
	}
	s.card.note(fmt.Sprintf("%s did not start on %s within %s, and Drover went on without that.", prose.Quoted(missing), s.Pull.Head.Short(), prose.Spoken(grace)))
	return false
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

// mergesByItself reports whether Drover is to merge the pull request once nothing holds it.
func (s *situation) mergesByItself() bool {
	queuedByPerson := s.Pull.Queue.Entered && s.card.Evidence.SentAt.IsZero()
	return s.policy.Merge.Auto && s.card.Kind.MergesByPolicy() && !s.awaitsCI() && !queuedByPerson && s.Pull.Base == s.Base.Name
}

// expectations are what the base's head, the last merged pull request and this
// one's earlier heads had, without what is known not to run on this head.
func (s *situation) expectations() []Expectation {
	precedent := known(s.Precedent, &s.decision.Questions.Precedent)
	var seen []Expectation
	if len(precedent.Merged) > 0 {
		for _, check := range precedent.Merged[0].Before.Reported() {
			seen = append(seen, expectationOf(check))
		}
	}
	fromPull := len(seen)
	for _, check := range precedent.Base.Reported() {
		seen = append(seen, expectationOf(check))
	}

	all := []Expectation{}
	for i, expected := range seen {
		if slices.Index(seen, expected) == i {
			all = append(all, s.expect(expected, i >= fromPull, precedent)...)
		}
	}
	for _, started := range s.card.Evidence.Started {
		if started.isMetBy(s.Pull.Checks.Theirs()) || slices.Contains(all, started) {
			continue
		}
		if slices.Contains(s.expect(started, false, precedent), started) {
			started.Own = true
			all = append(all, started)
		}
	}
	for i := range all {
		all[i].Steady = !all[i].Own && isSteady(precedent, all[i])
	}
	return all
}

func isSteady(p forge.Precedent, check Expectation) bool {
	check.Event = "" // The base's run is for a push, whatever the pull request's is for.
	return len(p.Merged) > 0 && check.isMetBy(p.Merged[0].Before) && check.isMetBy(p.Base)
}

// expect says what follows from a check that was seen. A workflow's file says
// exactly when it runs. For any other check, only the past can tell.
func (s *situation) expect(seen Expectation, onBase bool, precedent forge.Precedent) []Expectation {
	if on, err := workflow.Parse([]byte(precedent.Workflows[seen.File])); err == nil && on != nil {
		return s.runsOf(seen, on)
	}
	if seen.File != "" && !slices.Contains(workflow.Events(), seen.Event) {
		return nil // A schedule or a person started it.
	}
	if onBase {
		seen.Event = ""
		if runsOnlyAfterMerges(precedent, seen) {
			return nil
		}
	}
	return []Expectation{seen}
}

// runsOf lists the runs that a workflow's triggers promise for the pull request.
func (s *situation) runsOf(seen Expectation, on workflow.Triggers) (runs []Expectation) {
	for _, event := range workflow.Events() {
		trigger := on.ForEachHead(event, s.Branch.Name, s.Base.Name)
		if trigger == nil {
			continue
		}
		if !trigger.TakesAnyPath() {
			// A push is filtered by its own commits, so a run for the pull request is the surer sign.
			files := s.changedFiles()
			if event == workflow.Push && len(runs) > 0 || !files.Incomplete && !trigger.Takes(files.Paths) {
				continue
			}
		}
		seen.Event = event
		runs = append(runs, seen)
	}
	return runs
}

// runsOnlyAfterMerges is true of a check, such as a deployment, that came with the
// merge of a checked pull request, and that no pull request had itself.
func runsOnlyAfterMerges(p forge.Precedent, check Expectation) bool {
	before := slices.ContainsFunc(p.Merged, func(pull forge.MergedPull) bool { return check.isMetBy(pull.Before) })
	after := slices.ContainsFunc(p.Merged, func(pull forge.MergedPull) bool { return len(pull.Before.Reported()) > 0 && check.isMetBy(pull.After) })
	return after && !before
}
