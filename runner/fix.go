package runner

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// fix answers the feedback on a pull request with one more commit.
func (a *attempt) fix(ctx context.Context) error {
	b, task, err := a.prepareToEdit(ctx)
	if err != nil {
		return err
	}
	// Any head but the first is an earlier attempt's, which died before it reported.
	pushedBefore := a.tree.Branch() != a.Heads[0]
	task.Resumed = task.Resumed || pushedBefore
	return b.edit(ctx, task.Fix(), a.tree.Branch(), &replyDuty{result: &a.result, order: a.Order, pushedBefore: pushedBefore})
}

// replyDuty is a fix's: to answer each comment, and to keep the description true.
type replyDuty struct {
	result       *job.Result
	order        job.Order
	pushedBefore bool
	asked        bool
}

func (d *replyDuty) read(reply []string) {
	if description, rest := prompt.SplitDescription(reply, d.order.Description); description != "" {
		d.result.Description = description
		d.result.Summary = prompt.Summary(rest)
	}
	// Without the build's ledger, a row for one requirement would report the others as open.
	if d.order.Ledger != nil && len(d.order.Ledger) == len(d.order.Brief.Requirements) {
		if d.result.Ledger == nil {
			d.result.Ledger = slices.Clone(d.order.Ledger)
		}
		d.result.Ledger = prompt.ReadLedger(d.result.Ledger, d.order.Brief.Requirements, reply)
	}
	d.result.Replies = prompt.ReadReplies(d.result.Replies, d.order.Feedback.Comments, reply)
}

func (d *replyDuty) reminder() followUp {
	if d.asked || len(d.result.Replies) == len(d.order.Feedback.Comments) {
		return followUp{}
	}
	d.asked = true
	return followUp{prompt: prompt.MissingReplies(d.result.Replies, d.order.Feedback.Comments), formality: true}
}

func (d *replyDuty) excusesNoDiff() bool {
	redescribed := d.result.Description != "" && d.result.Description != d.order.Description
	return d.pushedBefore || len(d.result.Replies) > 0 || redescribed
}

func (*replyDuty) inspect(context.Context) error { return nil }
