package board

import (
	"cmp"
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
)

// retryPauses are the waits before each automatic retry.
var retryPauses = []time.Duration{15 * time.Second, 2 * time.Minute}

// parkPause keeps a job from going round with a runner that takes it and gives
// it back, over and over.
const parkPause = 15 * time.Second

// tooWideAfter is the number of timeouts at which a split is offered.
const tooWideAfter = 2

var blockOfFailure = map[job.FailureClass]BlockClass{
	job.NoDiff:        BlockNoDiff,
	job.Timeout:       BlockTimeout,
	job.CoderFailed:   BlockCoder,
	job.SetupFailed:   BlockSetup,
	job.Unpublishable: BlockUnpublishable,
	job.Conflict:      BlockConflict,
}

// takeFailure decides by the class alone. It never reads the reason.
func (s *situation) takeFailure(order job.Order, result job.Result) {
	failure := *result.Failure
	s.record(Event{Type: EventFailed, Detail: failure.Error()})
	block := Block{Class: blockOfFailure[failure.Class], Reason: failure.Reason, Output: failure.Output}
	incapable := failure.Class == job.NoDiff || failure.Class == job.Timeout || failure.Class == job.Unsolved
	if incapable {
		s.card.Resume = nil
	}
	if failure.Class == job.SetupFailed {
		s.card.FailedSetup = order.PreflightFingerprint()
	}
	timedOut := failure.Class == job.Timeout && order.Kind == job.Build
	if timedOut {
		s.card.Timeouts++
	}
	switch {
	case result.Unstarted():
		s.park(block)
	case failure.Class == job.BranchMoved && order.Kind.Pushes():
		// The next job starts from the new head.
	case order.Kind == job.Verify && failure.Class == job.Conflict:
		s.card.Spent.Verifications++
		if order.Head == s.card.Evidence.Head {
			s.card.Evidence.Conflict = cmp.Or(result.Base, s.Base.Head)
		}
	case order.Head != "" && order.Head != s.card.Evidence.Head:
		// It was about a head that no longer matters.
	case failure.Class == job.Unsolved:
		// Should that tier have gone offline, the next search is at the top, and ends in a draft.
		s.card.Spent.Tier, s.card.Spent.Previous = max(result.Tier, 1)+1, failure.Reason+"\n\n"+failure.Output
	case order.Kind == job.Review, block.Class == "":
		s.retryLater(block)
	case timedOut && s.card.Timeouts >= tooWideAfter && s.card.Pull == 0: // One with a pull request cannot become a plan.
		s.stick(Block{Class: BlockTooWide, Reason: fmt.Sprintf("Coders have timed out on it %d times, so it is probably too wide for one pull request.", s.card.Timeouts)})
	case incapable && s.topTier() > max(result.Tier, 1):
		s.card.Spent.Tier, s.card.Spent.Previous = max(result.Tier, 1)+1, failure.Reason
	default:
		s.stick(block)
	}
}

// park queues the job again at no cost. Admit then says what it waits for.
func (s *situation) park(cause Block) {
	if s.now.Before(s.card.Spent.ParkedAt.Add(2 * parkPause)) {
		cause.Class = BlockTransient
		s.card.Retry = &Retry{At: s.now.Add(parkPause), Cause: cause}
	}
	s.card.Spent.ParkedAt = s.now
}

func (s *situation) retryLater(cause Block) {
	if s.card.Spent.Retries >= len(retryPauses) {
		cause.Class = cmp.Or(cause.Class, BlockInfrastructure)
		s.stick(cause)
		return
	}
	cause.Class = BlockTransient
	s.card.Retry = &Retry{At: s.now.Add(retryPauses[s.card.Spent.Retries]), Cause: cause}
	s.card.Spent.Retries++
}
