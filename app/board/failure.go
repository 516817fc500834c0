package board

import (
	"cmp"
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

const (
	// firstRetryPause is the wait before a job is tried again after a transient fault.
	//
	//drover:limit cards
	firstRetryPause = 15 * time.Second
	// secondRetryPause is the wait after a second such fault. A third blocks the card as `infrastructure`.
	//
	//drover:limit cards
	secondRetryPause = 2 * time.Minute
)

// retryPauses are the waits before each automatic retry.
var retryPauses = []time.Duration{firstRetryPause, secondRetryPause}

// parkPause keeps a job from going round with a runner that takes it and gives
// it back, over and over.
const parkPause = 15 * time.Second

// tooWideAfter is the number of timeouts at which a card is blocked as `too-wide`, and a split is offered.
//
//drover:limit cards
const tooWideAfter = 2

var blockOfFailure = map[job.FailureClass]rule.BlockClass{
	job.NoDiff:        rule.BlockNoDiff,
	job.Timeout:       rule.BlockTimeout,
	job.CoderFailed:   rule.BlockCoder,
	job.SetupFailed:   rule.BlockSetup,
	job.ServiceFailed: rule.BlockSetup,
	job.OverLimit:     rule.BlockLimit,
	job.Unpublishable: rule.BlockUnpublishable,
	job.Conflict:      rule.BlockConflict,
}

// takeFailure decides by the class alone. It never reads the reason.
func (d *decider) takeFailure(order job.Order, result job.Result) {
	failure := *result.Failure
	d.record(Event{Type: EventFailed, Detail: failure.Error()})
	if order.Feedback.OnlyAdvice() && !result.Unstarted() && failure.Class != job.BranchMoved {
		d.dropAdvice(order, failure.Reason)
		return
	}
	block := rule.Block{Class: blockOfFailure[failure.Class], Reason: failure.Reason, Output: failure.Output, Words: failure.Words}
	incapable := failure.Class == job.NoDiff || failure.Class == job.Timeout || failure.Class == job.Unsolved
	if incapable {
		d.keepLastingWork()
		d.card.Resume = nil
	}
	if block.Class == rule.BlockSetup {
		d.card.FailedSetup = order.PreflightFingerprint()
	}
	timedOut := failure.Class == job.Timeout && order.Kind == job.Build
	if timedOut {
		d.card.Timeouts++
	}
	switch {
	case result.Unstarted():
		d.park(block)
	case failure.Class == job.BranchMoved && order.Kind.Pushes():
		// The next job starts from the new head.
	case order.Kind == job.Restack && failure.Class == job.Conflict:
		d.card.Stack.Conflicts = true
	case order.Kind == job.Verify && failure.Class == job.Conflict:
		d.card.Spent.Verifications++
		d.card.TakeConflict(order.Head, cmp.Or(result.Base, d.Base.Head))
	case order.Head != "" && order.Head != d.card.Evidence.Head:
		// It was about a head that no longer matters.
	case failure.Class == job.Unsolved:
		// Should that tier have gone offline, the next search is at the top, and ends in a draft.
		d.card.Spent.Tier = max(result.Tier, 1) + 1
		d.card.Spent.Previous = failure.Reason + "\n\n" + failure.Output
	case order.Kind == job.Review, block.Class == "":
		d.retryLater(block)
	case timedOut && d.card.Timeouts >= tooWideAfter && d.card.Pull == 0: // One with a pull request cannot become a plan.
		d.card.stick(rule.Block{Class: rule.BlockTooWide, Reason: fmt.Sprintf("Coders have timed out on it %d times, so it is probably too wide for one pull request.", d.card.Timeouts)})
	case incapable && order.Coder == "" && d.topTier() > max(result.Tier, 1):
		d.card.Spent.Tier = max(result.Tier, 1) + 1
		d.card.Spent.Previous = failure.Reason
	default:
		d.card.stick(block)
	}
}

// park queues the job again at no cost. Admit then says what it waits for.
func (d *decider) park(cause rule.Block) {
	if d.now.Before(d.card.Spent.ParkedAt.Add(2 * parkPause)) {
		cause.Class = rule.BlockTransient
		d.card.Retry = &Retry{At: d.now.Add(parkPause), Cause: cause}
	}
	d.card.Spent.ParkedAt = d.now
}

func (d *decider) retryLater(cause rule.Block) {
	if d.card.Spent.Retries >= len(retryPauses) {
		cause.Class = cmp.Or(cause.Class, rule.BlockInfrastructure)
		d.card.stick(cause)
		return
	}
	cause.Class = rule.BlockTransient
	d.card.Retry = &Retry{At: d.now.Add(retryPauses[d.card.Spent.Retries]), Cause: cause}
	d.card.Spent.Retries++
}
