package runner

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// maxOpenRounds is how often open requirements go back to the coder.
const maxOpenRounds = 2

// build turns a brief into a commit on the card's branch.
func (a *attempt) build(ctx context.Context) error {
	if err := a.preflightOnce(ctx); err != nil {
		return err
	}
	b, task, err := a.prepareToEdit(ctx)
	if err != nil {
		return err
	}
	task.Resumed = task.Resumed || a.tree.Branch() != ""
	task.Template, err = a.readTemplate(ctx)
	if err != nil {
		return err
	}
	if err := b.search(ctx, task); err != nil {
		return err
	}
	if search := a.result.Search; search.Outcome.Failed() && a.result.Tier < a.TopTier {
		reason := fmt.Sprintf("no try on tier %d passed the tests (tries: %d)", a.result.Tier, search.Generations)
		return &job.Failure{Class: job.Unsolved, Reason: reason, Output: a.result.Gate.Output}
	}
	a.result.Summary = task.Template.Complete(a.result.Summary)
	a.result.Links = task.Template.Links()
	return a.publish(ctx)
}

// trial runs one rung on the base. Its work is never collected.
func (a *attempt) trial(ctx context.Context) error {
	if a.Order.Solve.Only == job.FusionRung && a.runner.currentSettings().Fusion.URL == "" {
		return &job.Failure{Class: job.CoderFailed, Reason: "the runner " + a.runner.config.Name + " has no fusion endpoint in its settings"}
	}
	b, task, err := a.prepareToEdit(ctx)
	if err != nil {
		return err
	}
	return b.search(ctx, task)
}

// ledgerDuty is a build's: to say of each requirement what became of it, or, where
// the issue has none, what it worked to.
type ledgerDuty struct {
	result       *job.Result
	requirements []job.Requirement
	// template is the one that its summary fills in.
	template prompt.Template
	asked    bool
	rounds   int
}

func (d *ledgerDuty) read(reply []string) {
	if filled := d.template.Filled(reply); filled != "" {
		d.result.Summary = filled
	}
	d.result.Ledger = prompt.ReadLedger(d.result.Ledger, d.requirements, reply)
	if len(d.requirements) == 0 {
		d.result.Reading = prompt.ReadReading(d.result.Reading, reply)
	}
}

func (d *ledgerDuty) reminder() followUp {
	if len(d.requirements) == 0 && d.result.Reading == nil && !d.asked {
		d.asked = true
		return followUp{prompt: prompt.MissingReading(), formality: true}
	}
	if len(d.requirements) > 0 && d.result.Ledger == nil && !d.asked {
		d.asked = true
		return followUp{prompt: prompt.MissingLedger(d.requirements), formality: true}
	}
	if open := prompt.StillOpen(d.result.Ledger, d.requirements); open != nil && d.rounds < maxOpenRounds {
		d.rounds++
		return followUp{prompt: prompt.OpenRequirements(open)}
	}
	return followUp{}
}

func (*ledgerDuty) excusesNoDiff() bool { return false }

func (*ledgerDuty) inspect(context.Context) error { return nil }
