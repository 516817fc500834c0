package oneoff

import (
	"cmp"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

const (
	// tellAfter is how long a one-off command, such as `ask`, waits for a coder before Drover says what it waits for.
	//
	//drover:limit comments
	tellAfter = 2 * time.Minute
	// patience is how long a one-off command waits at all. It outlasts the wait for a daily limit.
	//
	//drover:limit comments
	patience = 48 * time.Hour
	// maxTries is how many of a one-off command's jobs may fail, and how many runners may fall silent on one.
	//
	//drover:limit comments
	maxTries   = 3
	retryPause = 15 * time.Second
)

// advance takes a one-off that has no reply yet as far as it can go now.
func (d *decider) advance(o *OneOff) {
	current, exists := d.Jobs[o.Job]
	switch {
	case o.Work.Commit != "":
		d.deliver(o)
	case exists && d.isOutdated(current), d.badPolicy && current.State == board.Queued:
		d.decision.Stop = append(d.decision.Stop, o.Job)
		d.start(o)
	case !exists || current.State == board.Stopped:
		d.start(o)
	case current.State == board.Finished:
		d.takeResult(o, current)
	case current.State == board.Running:
		o.NextAction = fmt.Sprintf("A coder on runner `%s` is working on it.", current.Runner)
	case current.State == board.Lapsed && current.Attempts >= maxTries:
		d.fail(o, job.Failure{Reason: fmt.Sprintf("%d runs ended with their runner falling silent", current.Attempts)})
	default:
		d.wait(o, cmp.Or(current.WaitReason.NextAction, awaitRunner(current.Order.Kind)))
	}
}

func awaitRunner(kind job.Kind) string {
	return fmt.Sprintf("Waiting for a free runner to %s.", kind.Purpose())
}

func (d *decider) start(o *OneOff) {
	o.Job = 0
	if d.now.Before(o.RetryAt) {
		d.lookAgain(o.RetryAt)
		return
	}
	if problem := d.changedSince(o.At); problem != "" {
		d.giveUp(o, problem)
		return
	}
	if d.badPolicy {
		d.wait(o, d.Repo.AwaitPolicy())
		return
	}
	if o.changesCode() {
		d.startChange(o)
		return
	}
	d.queue(o, board.Job{Order: d.order(*o)})
}

func (d *decider) queue(o *OneOff, wanted board.Job) {
	d.wait(o, awaitRunner(wanted.Order.Kind))
	if !o.Reply.isWritten() {
		d.decision.Queue[o.Marker] = wanted
	}
}

func (d *decider) takeResult(o *OneOff, done board.Job) {
	result := *done.Result
	o.Job = 0
	o.Work.Checkpoints = done.Checkpoints
	switch {
	case result.Failure == nil && o.changesCode():
		d.takeCommit(o, result)
	case result.Failure == nil && o.Verb == board.VerbReview:
		d.review(o, done.Order.Head, result)
	case result.Failure == nil:
		d.answer(o, result)
	case result.Unstarted():
		d.retry(o)
	case result.Failure.Class == job.Infrastructure && o.Failures+1 < maxTries:
		o.Failures++
		d.retry(o)
	default:
		d.fail(o, *result.Failure)
	}
}

func (d *decider) retry(o *OneOff) {
	o.RetryAt = d.now.Add(retryPause)
	o.NextAction = fmt.Sprintf("Waiting to try again at %s.", prose.ClockTime(o.RetryAt))
	d.lookAgain(o.RetryAt)
}

// wait is for a one-off that has yet to get a coder. It gives up in the end.
func (d *decider) wait(o *OneOff, nextAction string) {
	giveUpAt := o.HeardAt.Add(patience)
	if !d.now.Before(giveUpAt) {
		d.fail(o, job.Failure{Reason: "no coder got to it in two days", Output: nextAction})
		return
	}
	d.explain(o, nextAction)
	d.lookAgain(giveUpAt)
}

// explain says once what a long wait is for.
func (d *decider) explain(o *OneOff, nextAction string) {
	o.NextAction = nextAction
	switch tellAt := o.HeardAt.Add(tellAfter); {
	case d.now.Before(tellAt):
		d.lookAgain(tellAt)
	case !o.Delay.isWritten():
		o.Delay.Body = (o.Marker + "-delay").Mark(fmt.Sprintf("Drover has your %s, and has yet to answer it. %s", errands[o.Verb].noun, markdown.Text(nextAction)))
	}
}

// end stops all that is under way for a one-off, but for its reply.
func (d *decider) end(o *OneOff) {
	if o.Job != 0 {
		d.decision.Stop = append(d.decision.Stop, o.Job)
	}
	o.Job = 0
	o.NextAction = ""
	o.Delay = Post{}
	o.Work.Diff = Post{}
	o.Work.Account = ""
}
