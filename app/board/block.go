package board

import (
	"time"

	"github.com/drover/drover/app/prose"
)

// Block is the flag on a card that cannot go on by itself.
type Block struct {
	Class  BlockClass `json:"class"`
	Reason string     `json:"reason"`
	// Details are the separate problems behind Reason.
	Details []string `json:"details,omitempty"`
	// Output is the end of what a failing command printed.
	Output string `json:"output,omitempty"`
	// At is when a person asked for it.
	At time.Time `json:"at,omitzero"`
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
	return s.block(s.restingLane(), retry.Cause, "Waiting to try again at %s.", prose.ClockTime(retry.At))
}

// isHold reports whether the block is a person's word, or stands in for one that may be lost.
func (b *Block) isHold() bool { return b != nil && b.Class.IsHold() }

// stick blocks the card until a person lifts the block. What a person said is
// never replaced by what Drover found.
func (s *situation) stick(block Block) {
	if !s.card.StickyBlock.isHold() || block.isHold() {
		s.card.StickyBlock = &block
	}
}

// liftFailure is for when someone has done what a coder could not.
func (s *situation) liftFailure() {
	if block := s.card.StickyBlock; block != nil && !block.Class.OutlastsWork() {
		s.card.StickyBlock = nil
	}
	s.card.Retry = nil
}

// giveUp is stick for a rule that comes after awaitPerson.
func (s *situation) giveUp(block Block) bool {
	s.stick(block)
	return awaitPerson(s)
}

func awaitPerson(s *situation) bool {
	if s.card.StickyBlock == nil {
		return false
	}
	s.stopJob("the card is blocked")
	if s.card.StickyBlock.Class == BlockRestored {
		return s.block(s.restingLane(), *s.card.StickyBlock, "Waiting for someone with write access to check the card, then comment `/drover retry`.")
	}
	if s.card.StickyBlock.Class == BlockTooWide {
		return s.block(s.restingLane(), *s.card.StickyBlock,
			"Waiting for someone with write access to add the `%s` label, which has Drover split the issue, or to narrow it and comment `/drover retry`.", s.policy.Labels.Plan)
	}
	return s.block(s.restingLane(), *s.card.StickyBlock, "Waiting for someone with write access to deal with the cause, then comment `/drover retry`.")
}
