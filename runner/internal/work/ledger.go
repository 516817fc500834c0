package work

import (
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// maxOpenRounds is how often open requirements go back to the coder. Then the pull request is a draft.
//
//drover:limit coders
const maxOpenRounds = 2

// LedgerDuty is a build's: to say of each requirement what became of it, or, where
// the issue has none, what it worked to.
type LedgerDuty struct {
	Result       *job.Result
	Requirements []job.Requirement
	// Template is the one that its summary fills in.
	Template prompt.Template

	asked  bool
	rounds int
}

// Read takes the ledger, the coder's reading and the filled template from a reply.
func (d *LedgerDuty) Read(reply []string) {
	if filled := d.Template.Filled(reply); filled != "" {
		d.Result.Summary = filled
	}
	d.Result.Ledger = prompt.ReadLedger(d.Result.Ledger, d.Requirements, reply)
	if len(d.Requirements) == 0 {
		d.Result.Reading = prompt.ReadReading(d.Result.Reading, reply)
	}
}

// Reminder asks once for a missing ledger, and then for the requirements that are open.
func (d *LedgerDuty) Reminder() FollowUp {
	if len(d.Requirements) == 0 && d.Result.Reading == nil && !d.asked {
		d.asked = true
		return FollowUp{Prompt: prompt.MissingReading(), Formality: true}
	}
	if len(d.Requirements) > 0 && d.Result.Ledger == nil && !d.asked {
		d.asked = true
		return FollowUp{Prompt: prompt.MissingLedger(d.Requirements), Formality: true}
	}
	if open := prompt.StillOpen(d.Result.Ledger, d.Requirements); open != nil && d.rounds < maxOpenRounds {
		d.rounds++
		return FollowUp{Prompt: prompt.OpenRequirements(open)}
	}
	return FollowUp{}
}

// ExcusesNoDiff is false, because a build has to change something.
func (*LedgerDuty) ExcusesNoDiff() bool { return false }

// Inspect accepts every commit.
func (*LedgerDuty) Inspect(context.Context) error { return nil }
