package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// Confirm returns the card once GitHub has accepted a write.
func (c Card) Confirm(write forge.Write, result forge.WriteResult, now time.Time) Card {
	c = c.clone()
	c.dropPendingWrites(func(pending PendingWrite) bool { return pending.is(write) })
	c.State.Confirm(write, result, now)
	switch write := write.(type) {
	case forge.OpenPull:
		c.Pull = result.Pull
	case forge.OpenIssue:
		c.setOpening(write.Part, opening{OpenedIssue: result.Issue})
	case forge.PublishCommit:
		signed := *c.Staged
		signed.Signed = result.Commit
		c.Staged = &signed
		if result.Commit == "" {
			c.Staged = nil
			c.forgetTold(signed.Order)
			c.note(fmt.Sprintf("The commit %s no longer fitted the branch or the base's workflows, so its job was done again.", write.Commit.Short()))
		}
	case forge.SetAside:
		if result.Commit != "" {
			c.note(fmt.Sprintf("The work from before the card started over is on %s.", job.Place(write.As)))
		}
	}
	return c
}

// Unsent returns the card once a pass has ended before these writes. Nothing of
// them can still land, so the next pass need not wait to see.
func (c Card) Unsent(writes []forge.Write) Card {
	for _, write := range writes {
		c = c.Sent(write, time.Time{})
	}
	return c
}

// Sent returns the card with the time at which a write goes out, if that is one
// that must not be doubled.
func (c Card) Sent(write forge.Write, sentAt time.Time) Card {
	c = c.clone()
	if at := slices.IndexFunc(c.PendingWrites, func(pending PendingWrite) bool { return pending.is(write) }); at >= 0 {
		if !c.PendingWrites[at].repeatable() {
			c.PendingWrites[at].SentAt = sentAt
		}
		return c
	}
	switch write := write.(type) {
	case forge.PostComment:
		c.StatusSentAt = sentAt
	case forge.Merge:
		if !sentAt.IsZero() { // An earlier try may yet land.
			c.SendMerge(write, sentAt)
		}
	case forge.OpenIssue:
		c.setOpening(write.Part, opening{SentAt: sentAt})
	}
	return c
}

// Refuse returns the card once GitHub has refused a write, and whether the card
// can go on without it. If it cannot, the refusal is its WriteError.
func (c Card) Refuse(write forge.Write, message string, now time.Time) (_ Card, goesOn bool) {
	c = c.clone()
	settled := c.State.Refuse(write, message, now)
	if settled {
		return c, true
	}
	switch write := write.(type) {
	case forge.DescribePull:
		c.note(Refused(write.Purpose(), message))
		return c, true
	case forge.PublishCommit:
		purpose := write.Purpose()
		if write.Onto != "" {
			purpose = "replace the reworded commits"
		} else if !write.Guest {
			break
		}
		// A rule on the branch would refuse it for ever, and hold up every later round.
		c.Staged = nil
		c.StickyBlock = &rule.Block{Class: rule.BlockUnpublishable, Reason: Refused(purpose, message)}
		return c, true
	case forge.Retarget, forge.ReopenPull:
		c.Stack.Refusal = Refused(write.Purpose(), message)
		return c, true
	case forge.SetAside:
		return c, false
	}
	if !slices.ContainsFunc(c.PendingWrites, func(pending PendingWrite) bool { return pending.is(write) }) {
		return c.Unsent([]forge.Write{write}), false
	}
	c.dropPendingWrites(func(pending PendingWrite) bool { return pending.is(write) })
	c.note(Refused(write.Purpose(), message))
	return c, true
}

// Refused words a refusal of GitHub's.
func Refused(purpose, message string) string {
	return fmt.Sprintf("GitHub refused to %s: %s", purpose, message)
}

// MovesCard reports whether a write changes what Decide would say. The card's
// labels and status are then out of date, and it is due again.
func MovesCard(write forge.Write) bool {
	switch write := write.(type) {
	case forge.OpenPull, forge.Approve, forge.EditIssue, forge.OpenIssue, forge.PublishCommit, forge.SetAside, forge.Merge, forge.Enqueue, forge.Dequeue, forge.MarkReady, forge.ClosePull, forge.RequestReview,
		forge.Retarget, forge.ReopenPull:
		return true
	case forge.DescribePull:
		return write.Title != ""
	case forge.CloseIssue:
		return write.NotPlanned
	}
	return false
}

// Displays reports whether a write only shows the card's state.
func Displays(write forge.Write) bool {
	switch write.(type) {
	case forge.AddLabels, forge.RemoveLabel, forge.EditComment:
		return true
	}
	return false
}
