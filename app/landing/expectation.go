package landing

import (
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job/workflow"
)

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

func (e Expectation) isMetBy(checks forge.Checks) bool {
	return slices.ContainsFunc(checks, func(check forge.Check) bool {
		if e.File == "" {
			return check.Name == e.Name
		}
		return check.Trigger.File == e.File && (e.Event == "" || check.Trigger.Event == e.Event)
	})
}

func expectationOf(check forge.Check) Expectation {
	if check.Trigger.File == "" {
		return Expectation{Name: check.Name}
	}
	return Expectation{Name: check.Trigger.Workflow, File: check.Trigger.File, Event: check.Trigger.Event}
}

// maxStarted bounds Evidence.Started, since a check may have a new name on each head.
const maxStarted = 100

// expectations are what the base's head, the last merged pull request and this
// one's earlier heads had, without what is known not to run on this head.
func (in view) expectations(started []Expectation) []Expectation {
	precedent := in.lookup.Precedent()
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
			all = append(all, in.expect(expected, i >= fromPull, precedent)...)
		}
	}
	for _, earlier := range started {
		if earlier.isMetBy(in.Pull.Checks.Theirs()) || slices.Contains(all, earlier) {
			continue
		}
		if slices.Contains(in.expect(earlier, false, precedent), earlier) {
			earlier.Own = true
			all = append(all, earlier)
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
func (in view) expect(seen Expectation, onBase bool, precedent forge.Precedent) []Expectation {
	if on, err := workflow.Parse([]byte(precedent.Workflows[seen.File])); err == nil && on != nil {
		return in.runsOf(seen, on)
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
func (in view) runsOf(seen Expectation, on workflow.Triggers) (runs []Expectation) {
	for _, event := range workflow.Events() {
		trigger := on.ForEachHead(event, in.Branch.Name, in.Base.Name)
		if trigger == nil {
			continue
		}
		if !trigger.TakesAnyPath() {
			// A push is filtered by its own commits, so a run for the pull request is the surer sign.
			files := in.lookup.ChangedFiles()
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
