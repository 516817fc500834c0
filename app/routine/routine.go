// Package routine decides when Drover files an issue that the policy approves: at a
// routine's time, or when a base stays red. It does no I/O and reads no clock.
//
// Either ends in a Filing. The pass that creates every other issue exactly once takes it
// from there, and asks Confirm just before it does.
package routine

import (
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
)

// Filing is an issue to be filed.
type Filing struct {
	// Name makes it happen once in its repository.
	Name  string
	Issue board.NewIssue
}

// Moment is how things stand just before an issue is created.
type Moment struct {
	// Repo has the policy that the default branch holds now.
	Repo board.Repo
	// LastOpen is true if the issue that the trigger comes after is open.
	LastOpen bool
	RedBases map[string]board.RedBase
}

// Verdict says whether an issue is still to be created.
type Verdict struct {
	// Issue has the wording that the policy approves now.
	Issue board.NewIssue
	// Wait is true while the policy is invalid, and approves nothing.
	Wait bool
	// Withdrawn says why it is no longer wanted, if it is not.
	Withdrawn string
}

// Confirm asks the policy again, since hours may have passed while GitHub was away.
func Confirm(issue board.NewIssue, now Moment) Verdict {
	rules, problems := now.Repo.Rules()
	trigger := issue.Trigger
	routine, isListed := rules.Routine(trigger.Routine)
	switch {
	case len(problems) > 0:
		return Verdict{Wait: true}
	case trigger.Base != "" && !rules.RedBase.Mend:
		return Verdict{Withdrawn: "The policy no longer has a red base mended."}
	case trigger.Base != "" && now.RedBases[trigger.Base].Spell != trigger.Spell:
		return Verdict{Withdrawn: "The base is no longer red."}
	case trigger.Base != "":
		return Verdict{Issue: issue}
	case !isListed:
		return Verdict{Withdrawn: fmt.Sprintf("%s no longer has the routine.", policy.Path)}
	case now.LastOpen:
		return Verdict{Withdrawn: fmt.Sprintf("The issue of its last run, #%d, is open.", trigger.After)}
	}
	present := issueOf(routine, rules, trigger.After)
	present.By = issue.By
	present.AskedAt = issue.AskedAt
	return Verdict{Issue: present}
}
