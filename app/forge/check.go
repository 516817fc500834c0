package forge

import (
	"slices"

	"github.com/drover/drover/app/prose"
)

// CheckID is GitHub's id of a check run, a commit status or a workflow run.
type CheckID string

// Check is a check run, a commit status, or a workflow that has no runs to show.
type Check struct {
	ID      CheckID
	Name    string
	State   CheckState
	Summary string
	// CheckRun is zero unless it is a check run. WorkflowRun is zero unless Actions ran it.
	CheckRun, WorkflowRun int64
	// Trigger is zero for what is not known to be a workflow's.
	Trigger Trigger
	// Skipped is true for a check run that has passed without running.
	Skipped bool
	// Ours is true when the App reported it.
	Ours bool
}

// Trigger is a workflow, by the name of its file and its own, and the event that started it.
type Trigger struct{ File, Workflow, Event string }

// CheckState is how a check stands.
type CheckState string

// The states of a check.
const (
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed"
	CheckPending CheckState = "pending"
	// CheckUnapproved waits for a person to let it run.
	CheckUnapproved CheckState = "unapproved"
	// CheckHidden stands for checks that GitHub does not show. Its Name is their path in the query.
	CheckHidden CheckState = "hidden"
)

// Checks are the checks on one commit.
type Checks []Check

// Reported are the checks of others that GitHub shows.
func (c Checks) Reported() Checks {
	return c.Theirs().Where(func(check Check) bool { return check.State != CheckHidden })
}

// Theirs leaves out Drover's own, which are no evidence of CI.
func (c Checks) Theirs() Checks { return c.Where(func(check Check) bool { return !check.Ours }) }

// In keeps the checks that are in one state.
func (c Checks) In(state CheckState) Checks {
	return c.Where(func(check Check) bool { return check.State == state })
}

// Worst is the state that most stands in a merge's way. It is empty for no checks.
func (c Checks) Worst() CheckState {
	for _, state := range []CheckState{CheckFailed, CheckHidden, CheckUnapproved, CheckPending, CheckPassed} {
		if len(c.In(state)) > 0 {
			return state
		}
	}
	return ""
}

// Where keeps the checks that keep is true of.
func (c Checks) Where(keep func(Check) bool) Checks {
	return slices.DeleteFunc(slices.Clone(c), func(check Check) bool { return !keep(check) })
}

// Has reports whether a check has this name.
func (c Checks) Has(name string) bool {
	return slices.ContainsFunc(c, func(check Check) bool { return check.Name == name })
}

// HasOurs reports whether the App has reported a check of this name.
func (c Checks) HasOurs(name string) bool {
	return slices.ContainsFunc(c, func(check Check) bool { return check.Ours && check.Name == name })
}

// Shows reports whether the App's latest check of that name is this one.
func (c Checks) Shows(posted PostCheck) bool {
	return slices.ContainsFunc(c, func(check Check) bool {
		return check.Ours && check.Name == posted.Name && check.Summary == posted.Title
	})
}

// Names lists their names, each once.
func (c Checks) Names() (names []string) {
	for _, check := range c {
		if !slices.Contains(names, check.Name) {
			names = append(names, check.Name)
		}
	}
	return names
}

// String names the checks for a next action.
func (c Checks) String() string { return prose.Quoted(c.Names()) }

// Precedent shows which checks a pull request into a base is likely to get.
type Precedent struct {
	// Base has the checks on the base's head, or on its parent if the head has none.
	Base Checks
	// Merged are the last few pull requests that were merged into it, newest first.
	Merged []MergedPull
	// Workflows has the text of each of the base's workflow files, by its name.
	Workflows map[string]string
}

// MergedPull has the checks on a pull request's last head, and on its merge commit.
type MergedPull struct{ Before, After Checks }
