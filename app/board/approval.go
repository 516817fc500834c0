package board

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// Approval is a trusted person's go-ahead for one text.
type Approval struct {
	By forge.Login `json:"by"`
	// Event is the labelling. It is empty while Drover has yet to set the label for them.
	Event forge.EventID `json:"event"`
	At    time.Time     `json:"at"`
	Title string        `json:"title"`
	Body  string        `json:"body"`
	// Editors have changed the text since, and were trusted when they did.
	Editors []forge.Login `json:"editors,omitempty"`
	// Void says why the approval no longer holds.
	Void string `json:"void,omitempty"`
	// Covers is zero unless the card is an adopted pull request.
	Covers Coverage `json:"covers,omitzero"`
	// ExtendedBy is who last approved an epic again, for the sub-issues that it had at ExtendedAt.
	ExtendedBy forge.Login `json:"extended_by,omitempty"`
	ExtendedAt time.Time   `json:"extended_at,omitzero"`
}

// requireApproval lets a card on only under a standing approval. The label
// alone is none: triagers can set it, and an issue form sets it for anyone.
func requireApproval(s situation) step {
	again := "Waiting for someone with write access to read the " + s.noun() + ", then comment `/drover ready`, or remove the `%s` label and add it again."
	ready := s.approvingLabel()
	approval := s.card.Approval
	switch labelling := s.readyLabelling(); {
	case s.isApproved():
		return pass
	case s.awaitsLabel():
		return s.addLabel()
	case s.isUnlabelled():
		return s.warnOfChoices(s.awaitApproval())
	case approval != nil:
		return blocked(Backlog, rule.Block{Class: rule.BlockApproval, Reason: approval.Void}, again, ready).stopping("the approval is void")
	case labelling.Event == "":
		reason := fmt.Sprintf("GitHub's history does not show who added `%s`.", ready)
		unknown := blocked(Backlog, rule.Block{Class: rule.BlockApproval, Reason: reason}, again, ready)
		// It looks once more, in case the history was only lagging.
		if was := s.was.Status.Block; was == nil || was.Class != rule.BlockApproval {
			unknown.Again = s.now.Add(forge.SettleTime)
		}
		return unknown
	case s.isBlockedInBacklog():
		return s.holdInBacklog()
	case labelling.At.Before(s.Repo.Since):
		return wait(Backlog, "This %s was labelled before Drover was installed. To start it, comment `/drover ready`, or remove the `%s` label and add it again.", s.noun(), ready)
	case labelling.Ours:
		return wait(Backlog, again, ready) // It is left from an approval that has since been taken back.
	default:
		reason := fmt.Sprintf("`%s` was added by %s, who does not have write access.", ready, labelling.By)
		return blocked(Backlog, rule.Block{Class: rule.BlockApproval, Reason: reason}, again, ready)
	}
}

// isApproved reports whether the news has left the card with an approval that work may go on under.
func (s situation) isApproved() bool {
	return s.card.Approval != nil && s.card.Approval.Void == "" && !s.awaitsLabel()
}

// awaitsLabel reports whether the approval came by a command or a drag, and GitHub
// does not show its label yet.
func (s situation) awaitsLabel() bool { return s.card.Approval != nil && s.card.Approval.Event == "" }

// isUnlabelled reports whether the issue lacks an approving label that counts, and needs one.
func (s situation) isUnlabelled() bool {
	return !s.card.Approval.IsByPolicy() && (!s.Issue.Labels.Has(s.approvingLabel()) || s.revoked())
}

// labelWasSet reports whether the issue has the label for a waiting approval, or has
// had it. If it has been taken off again, the person has changed their mind.
func (s situation) labelWasSet() bool {
	labelling := s.readyLabelling()
	byDrover := labelling.Ours && !labelling.At.Before(s.card.Approval.At) && labelling.Event != s.card.Revoked
	return byDrover || s.Issue.Labels.Has(s.approvingLabel())
}

func (s situation) addLabel() step {
	waiting := wait(s.restingLane(), "Waiting for GitHub to add the `%s` label.", s.approvingLabel())
	if s.labelWasSet() {
		return waiting.until(s.now.Add(forge.SettleTime)) // The history does not show it yet.
	}
	return waiting.writing(forge.Approve{Label: s.approvingLabel()})
}

func (s situation) awaitApproval() step {
	switch ready := s.approvingLabel(); {
	case s.card.Kind == Adopted:
		return s.handBack()
	case !s.card.ClosesAt.IsZero():
		return s.awaitClosing(Backlog)
	case s.isBlockedInBacklog():
		return s.holdInBacklog()
	case s.card.Inherited.Recalled != nil:
		return wait(Backlog, "Waiting for someone with write access to let its epic, #%d, carry on, or to add the `%s` label.", s.card.Inherited.RecalledBy, ready)
	case s.card.Kind == Epic:
		return wait(Backlog, "Waiting for someone with write access to comment `/drover approve`, which readies all below it: %s.", s.card.Progress)
	case strings.HasPrefix(s.Issue.Body, plannedMark):
		return wait(Backlog, "Waiting for someone with write access to approve its epic, and for whatever that depends on. The `%s` label starts it without its epic.", ready)
	default:
		return wait(Backlog, "Waiting for someone with write access to add the `%s` label.", ready)
	}
}

// isBlockedInBacklog reports whether a person has blocked the card since it lost its approval, if it had one.
func (s situation) isBlockedInBacklog() bool {
	block := s.card.StickyBlock
	last := s.card.Last
	order := cmp.Or(last.Blocked.At.Compare(last.Withdrawn.At), last.Blocked.HeardAt.Compare(last.Withdrawn.HeardAt))
	return s.card.Approval == nil && block != nil && block.Class == rule.BlockManual && order >= 0
}

func (s situation) holdInBacklog() step {
	return blocked(Backlog, *s.card.StickyBlock,
		"Waiting for someone with write access to comment `/drover retry`, which lifts the block. Approving the %s lifts it too.", s.noun())
}

// revoked reports whether the ready label is left from an approval that was taken back.
func (s situation) revoked() bool {
	return s.card.Approval == nil && s.card.Revoked != "" && s.card.Revoked == s.readyLabelling().Event
}

func (s situation) readyLabelling() forge.Labelling { return s.lastLabelling(s.approvingLabel()) }

func (s situation) approvalStands() bool {
	approval := s.card.Approval
	return approval != nil && !approval.IsByPolicy() && approval.Void == "" && s.card.Lane != Backlog && s.Issue.Labels.Has(s.approvingLabel())
}

// Approver is the person who approved the card. It is empty for a bot or a token.
func (c Card) Approver() forge.Login {
	if c.Approval == nil || !c.Approval.By.IsPerson() {
		return ""
	}
	return c.Approval.By
}
