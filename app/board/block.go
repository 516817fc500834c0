package board

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// Blocks are the causes of a block that a card stores. Any other block is worked
// out afresh by its rule. Whichever holds the card becomes Status.Block, when the
// step is applied, and surfaces read that through Card.Shown.
type Blocks struct {
	// StickyBlock outlives its cause: only a person lifts it.
	StickyBlock *rule.Block `json:"stuck,omitempty"`
	// FailedSetup is the fingerprint of the order whose setup failed last.
	FailedSetup job.Fingerprint `json:"failed_setup,omitempty"`
	Retry       *Retry          `json:"retry,omitempty"`
	// WriteError is a call that GitHub refused for good. It stays until one pass
	// gets all its calls through.
	WriteError string `json:"trouble,omitempty"`
}

// Retry holds the next job back after a failure that time may mend.
type Retry struct {
	At    time.Time  `json:"at"`
	Cause rule.Block `json:"cause"`
}

// Shown is the status that every surface gives.
func (c Card) Shown() Status {
	if c.WriteError == "" {
		return c.Status
	}
	return Status{
		NextAction: "Waiting for the operator to put right what GitHub refused; `drover doctor` may say how. Drover tries again when the issue or the App's permissions change.",
		Block:      &rule.Block{Class: rule.BlockGitHub, Reason: c.WriteError},
	}
}

// stick blocks the card until a person lifts the block. What a person said is
// never replaced by what Drover found.
func (b *Blocks) stick(block rule.Block) {
	if !b.StickyBlock.IsHold() || block.IsHold() {
		b.StickyBlock = &block
	}
}

// liftFailure is for when someone has done what a coder could not.
func (b *Blocks) liftFailure() {
	if block := b.StickyBlock; block != nil && !block.Class.OutlastsWork() {
		b.StickyBlock = nil
	}
	b.Retry = nil
}

// liftMendedSetup lifts the block of a failed setup once the policy has changed what is run.
func (d *decider) liftMendedSetup() {
	block := d.card.StickyBlock
	if !d.isApproved() || block == nil || block.Class != rule.BlockSetup || d.card.FailedSetup == "" || d.Base.Name == "" {
		return
	}
	current := job.Order{Base: d.target().Name, Commands: d.policy.Commands()}
	if current.PreflightFingerprint() != d.card.FailedSetup {
		d.card.StickyBlock = nil
	}
}

// awaitPerson holds a card that has a sticky block.
func awaitPerson(s situation) step {
	block := s.card.StickyBlock
	if block == nil {
		return pass
	}
	action := "deal with the cause, then comment `/drover retry`"
	switch block.Class {
	case rule.BlockRestored:
		action = "check the card, then comment `/drover retry`"
	case rule.BlockNoDiff:
		action = "tell the coder more with `/drover retry TEXT`, or to close the issue if there is nothing to do"
	case rule.BlockTooWide:
		action = fmt.Sprintf("add the `%s` label, which has Drover split the issue, or to narrow it and comment `/drover retry`", s.policy.Labels.Plan)
	default:
	}
	return blocked(s.restingLane(), *block, "Waiting for someone with write access to %s.", action).stopping("the card is blocked")
}

// awaitRetry and awaitDraftRetry hold the next job back until its Retry is due.
func awaitRetry(s approved) step       { return s.pauseForRetry() }
func awaitDraftRetry(s situation) step { return s.pauseForRetry() }

func (s situation) pauseForRetry() step {
	retry := s.card.Retry
	switch {
	case retry == nil:
		return pass
	case s.now.Before(retry.At):
		return blocked(s.restingLane(), retry.Cause, "Waiting to try again at %s.", prose.ClockTime(retry.At)).until(retry.At)
	}
	s.card.Retry = nil
	return pass.remembering(s.card)
}

// listing is a block with several causes, all of which are told at once.
func listing(class rule.BlockClass, what string, problems []string) rule.Block {
	return rule.Block{Class: class, Reason: what + ":", Details: problems}
}
