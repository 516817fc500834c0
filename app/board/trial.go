package board

import (
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// Trial is the order for one rung on the card's text: as approved, if it has been.
func (c Card) Trial(rung job.Rung, tier job.Tier, rules policy.Policy) job.Order {
	title, plan := c.Title, rules.Search()
	if c.Approval != nil {
		title = c.Approval.Title
	}
	return job.Order{
		Kind: job.Trial, Brief: briefOf(c.Number, title, spec.Parse(c.Text())), Base: rules.Base, Commands: rules.Commands(), Tier: tier, RunsOn: rules.RunsOn,
		Thread: c.Conversation.Thread,
		Solve:  job.Solve{Only: rung, Candidates: plan.Candidates, Generations: plan.Generations},
	}
}
