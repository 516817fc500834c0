// Package pull has the jobs that work on an open pull request.
package pull

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// Fix answers the feedback on a pull request with one more commit.
func Fix(ctx context.Context, j *work.Job) error {
	co, task, err := j.PrepareToEdit(ctx)
	if err != nil {
		return err
	}
	// Any head but the first is an earlier attempt's, which died before it reported.
	pushedBefore := j.Tree.Branch() != j.Heads[0]
	task.Resumed = task.Resumed || pushedBefore
	return co.Edit(ctx, task, prompt.Task.Fix, j.Tree.Branch(), &replyDuty{result: &j.Result, order: j.Order, pushedBefore: pushedBefore})
}

// replyDuty is a fix's: to answer each comment, and to keep the description true.
type replyDuty struct {
	result       *job.Result
	order        job.Order
	pushedBefore bool
	asked        bool
}

func (d *replyDuty) Read(reply []string) {
	if description, rest := prompt.SplitDescription(reply, d.order.Description); description != "" && d.order.Guest == nil {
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

func (d *replyDuty) Reminder() work.FollowUp {
	if d.asked || len(d.result.Replies) == len(d.order.Feedback.Comments) {
		return work.FollowUp{}
	}
	d.asked = true
	return work.FollowUp{Prompt: prompt.MissingReplies(d.result.Replies, d.order.Feedback.Comments), Formality: true}
}

func (d *replyDuty) ExcusesNoDiff() bool {
	redescribed := d.result.Description != "" && d.result.Description != d.order.Description
	return d.pushedBefore || len(d.result.Replies) > 0 || redescribed
}

func (*replyDuty) Inspect(context.Context) error { return nil }
