package routine

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
)

// Failure is a check that has failed, as it is known again on another commit. It is stored as JSON.
type Failure struct {
	Name string `json:"name"`
	// File and Workflow are empty unless Actions ran it.
	File     string `json:"file,omitempty"`
	Workflow string `json:"workflow,omitempty"`
}

func failureOf(check forge.Check) Failure {
	return Failure{Name: check.Name, File: check.Trigger.File, Workflow: check.Trigger.Workflow}
}

// job leaves out what Actions adds to a job's name: the values of its matrix, or the job of a workflow that it calls.
func (f Failure) job() string {
	name, _, _ := strings.Cut(f.Name, " / ")
	name, _, _ = strings.Cut(name, " (")
	return name
}

func (f Failure) isIgnored(rules policy.Policy) bool {
	names := forge.Labels{f.Name, f.job(), f.Workflow, f.File}
	return slices.ContainsFunc(rules.RedBase.Ignore, func(ignored string) bool { return ignored != "" && names.Has(ignored) })
}

// isMendedIn reports whether the check has passed, or what has taken its place. One that
// was skipped or never started has shown nothing, as on a commit that only changes the manual.
func (f Failure) isMendedIn(checks forge.Checks) bool {
	inWorkflow := checks.Where(func(check forge.Check) bool { return check.Trigger.File == f.File })
	sameName := inWorkflow.Where(func(check forge.Check) bool { return check.Name == f.Name })
	sameJob := inWorkflow.Where(func(check forge.Check) bool { return failureOf(check).job() == f.job() })
	switch {
	case len(sameName) > 0 || f.File == "":
		return havePassed(sameName)
	case len(sameJob) > 0:
		return havePassed(sameJob)
	case f.Name == f.Workflow: // It failed before it had jobs.
		return havePassed(inWorkflow)
	}
	// The job may have a new name. But a matrix that is skipped has another name too.
	return havePassed(inWorkflow) && !slices.ContainsFunc(inWorkflow, func(check forge.Check) bool { return check.Skipped })
}

// havePassed is false if all were skipped.
func havePassed(checks forge.Checks) bool {
	return checks.Worst() == forge.CheckPassed && slices.ContainsFunc(checks, func(check forge.Check) bool { return !check.Skipped })
}

// Failures are the checks that have failed on a base.
type Failures []Failure

// Names lists their names.
func (f Failures) Names() (names []string) {
	for _, failure := range f {
		names = append(names, failure.Name)
	}
	return names
}

// with adds those of the failed checks that are new.
func (f Failures) with(failed forge.Checks) Failures {
	all := slices.Clone(f)
	for _, check := range failed {
		if failure := failureOf(check); !slices.Contains(all, failure) {
			all = append(all, failure)
		}
	}
	return all
}

func (f Failures) withoutIgnored(rules policy.Policy) Failures {
	return slices.DeleteFunc(slices.Clone(f), func(failure Failure) bool { return failure.isIgnored(rules) })
}

func (f Failures) withoutMended(checks forge.Checks) Failures {
	return slices.DeleteFunc(slices.Clone(f), func(failure Failure) bool { return failure.isMendedIn(checks) })
}

// counted keeps the checks that judge a commit on its branch. GitHub also hangs nightly jobs,
// dependency updates and reactions to comments on the default branch's head.
func counted(checks forge.Checks, rules policy.Policy) forge.Checks {
	return checks.Reported().Where(func(check forge.Check) bool {
		event := check.Trigger.Event
		return (event == "" || event == "push") && !failureOf(check).isIgnored(rules)
	})
}
