package routine

import (
	"slices"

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

// Names are those of the checks that have yet to pass.
func (s Spell) Names() (names []string) {
	for _, failure := range s.Failures {
		names = append(names, failure.Name)
	}
	return names
}

func (f Failure) isIgnored(rules policy.Policy) bool {
	ignored := forge.Labels(rules.RedBase.Ignore)
	return ignored.Has(f.Name) || f.Workflow != "" && ignored.Has(f.Workflow)
}

// isMendedIn reports whether the check has passed, or its workflow has passed without it. One
// that was skipped or never started has shown nothing, as on a commit that only changes the manual.
func (f Failure) isMendedIn(checks forge.Checks) bool {
	inWorkflow := checks.Where(func(check forge.Check) bool { return check.Trigger.File == f.File })
	evidence := inWorkflow.Where(func(check forge.Check) bool { return check.Name == f.Name })
	if len(evidence) == 0 && f.File != "" {
		evidence = inWorkflow
	}
	return evidence.Worst() == forge.CheckPassed && slices.ContainsFunc(evidence, func(check forge.Check) bool { return !check.Skipped })
}

// counted keeps the checks that judge a commit on its branch. GitHub also hangs nightly jobs,
// dependency updates and reactions to comments on the default branch's head.
func counted(checks forge.Checks, rules policy.Policy) forge.Checks {
	return checks.Reported().Where(func(check forge.Check) bool {
		event := check.Trigger.Event
		return (event == "" || event == "push") && !failureOf(check).isIgnored(rules)
	})
}
