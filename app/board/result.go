package board

import (
	"time"

	"github.com/drover/drover/app/job"
)

// retryPauses are the waits before each automatic retry.
var retryPauses = []time.Duration{15 * time.Second, 2 * time.Minute}

var blockOfFailure = map[job.FailureClass]BlockClass{
	job.NoDiff:        BlockNoDiff,
	job.Timeout:       BlockTimeout,
	job.CoderFailed:   BlockCoder,
	job.SetupFailed:   BlockSetup,
	job.Unpublishable: BlockUnpublishable,
}

// takeResult moves a reported result onto the card. It settles nothing, and
// comes first so that no later rule can lose the work or its cost.
func takeResult(s *situation) bool {
	if s.Job == nil || s.Job.State != Reported {
		return false
	}
	order, result := s.Job.Order, *s.Job.Result
	s.retireJob()
	s.card.Total = s.card.Total.Plus(result.Usage)
	if result.Failure != nil {
		s.takeFailure(*result.Failure)
		return false
	}
	s.card.Build = &Build{Brief: order.Brief, Head: result.Head, Summary: result.Summary, Gate: result.Gate, Coder: result.Coder}
	s.record(Event{Type: EventBuilt, Detail: result.Head.Short()})
	return false
}

func (s *situation) takeFailure(failure job.Failure) {
	s.record(Event{Type: EventFailed, Detail: failure.Error()})
	block := Block{Class: blockOfFailure[failure.Class], Reason: failure.Reason, Output: failure.Output}
	switch {
	case failure.Class == job.BranchMoved:
		// The next job starts from the new head.
	case block.Class != "":
		s.stick(block)
	case s.card.Spent.Retries < len(retryPauses):
		block.Class = BlockTransient
		s.card.Retry = &Retry{At: s.now.Add(retryPauses[s.card.Spent.Retries]), Cause: block}
		s.card.Spent.Retries++
	default:
		block.Class = BlockInfrastructure
		s.stick(block)
	}
}

// Retry holds the next job back after a failure that time may mend.
type Retry struct {
	At    time.Time `json:"at"`
	Cause Block     `json:"cause"`
}

func awaitRetry(s *situation) bool {
	retry := s.card.Retry
	if retry == nil || !s.now.Before(retry.At) {
		s.card.Retry = nil
		return false
	}
	s.lookAgain(retry.At)
	return s.block(s.restingLane(), retry.Cause, "Waiting to try again at %s.", clockTime(retry.At))
}

// stick blocks the card until a person lifts the block.
func (s *situation) stick(block Block) {
	s.card.Stuck = &block
	s.card.Alerts++
}

func awaitPerson(s *situation) bool {
	if s.card.Stuck == nil {
		return false
	}
	s.stopJob("the card is blocked")
	return s.block(s.restingLane(), *s.card.Stuck,
		"Waiting for someone with write access to deal with the cause, then remove the `%s` label and add it again.", s.policy.Labels.Ready)
}

func clockTime(at time.Time) string { return at.UTC().Format("15:04:05 UTC on 2 January") }
