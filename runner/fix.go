package runner

import (
	"context"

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
	return b.edit(ctx, task.Fix(), a.tree.Branch(), &replyDuty{result: &a.result, comments: a.Order.Feedback.Comments, pushedBefore: pushedBefore})
}

// replyDuty is a fix's: to answer each comment.
type replyDuty struct {
	result       *job.Result
	comments     []job.Comment
	pushedBefore bool
	asked        bool
}

func (d *replyDuty) read(reply []string) {
	d.result.Replies = prompt.ReadReplies(d.result.Replies, d.comments, reply)
}

func (d *replyDuty) reminder() followUp {
	if d.asked || len(d.result.Replies) == len(d.comments) {
		return followUp{}
	}
	d.asked = true
	return followUp{prompt: prompt.MissingReplies(d.result.Replies, d.comments), formality: true}
}

func (d *replyDuty) excusesNoDiff() bool { return d.pushedBefore || len(d.result.Replies) > 0 }

func (*replyDuty) inspect(context.Context) error { return nil }
