package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/spec"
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
	// ExtendedBy is who last approved an epic again, for the sub-issues that it had at ExtendedAt.
	ExtendedBy forge.Login `json:"extended_by,omitempty"`
	ExtendedAt time.Time   `json:"extended_at,omitzero"`
}

// requireApproval lets a card on only under a standing approval. The label
// alone is none: triagers can set it, and an issue form sets it for anyone.
func requireApproval(s *situation) bool {
	ready := s.approvingLabel()
	if s.labelFor() {
		return s.wait(s.restingLane(), "Waiting for GitHub to add the `%s` label.", ready)
	}
	if !s.Issue.Labels.Has(ready) || s.revoked() {
		s.withdraw(fmt.Sprintf("`%s` was removed", ready))
		return s.awaitApproval()
	}
	const again = "Waiting for someone with write access to read the issue, then comment `/drover ready`, or remove the `%s` label and add it again."

	if labelling := s.readyLabelling(); s.isFresh(labelling) {
		s.withdraw(fmt.Sprintf("`%s` was removed and added again", ready))
		switch {
		case labelling.At.Before(s.Repo.Since):
			return s.wait(Backlog, "This issue was labelled before Drover was installed. To start it, comment `/drover ready`, or remove the `%s` label and add it again.", ready)
		case labelling.Ours:
			return s.wait(Backlog, again, ready) // It is left from an approval that has since been taken back.
		case s.withdrawalOutlasts(labelling):
			s.card.Revoked = labelling.Event
			return s.awaitApproval()
		case !s.trusts(labelling.By):
			reason := fmt.Sprintf("`%s` was added by %s, who does not have write access.", ready, labelling.By)
			return s.block(Backlog, Block{Class: BlockApproval, Reason: reason}, again, ready)
		}
		s.approve(Approval{By: labelling.By, Event: labelling.Event, At: labelling.At}, s.momentOfLabel(labelling))
	}
	if s.card.Approval == nil {
		s.awaitHistory()
		reason := fmt.Sprintf("GitHub's history does not show who added `%s`.", ready)
		return s.block(Backlog, Block{Class: BlockApproval, Reason: reason}, again, ready)
	}

	s.reviewEdits()
	if void := s.card.Approval.Void; void != "" {
		s.stopJob("the approval is void")
		return s.block(Backlog, Block{Class: BlockApproval, Reason: void}, again, ready)
	}
	s.text = spec.Parse(s.card.Approval.Body)
	if build := s.card.Build; build != nil && sameBrief(build.Brief, s.brief()) {
		s.card.NewText = false
	}
	if s.card.NewText && (s.card.Pull == 0 || s.criteriaChanged()) {
		s.rebuildIfChanged()
	}
	return false
}

func (s *situation) awaitApproval() bool {
	s.surveyBacklog()
	switch ready := s.approvingLabel(); {
	case !s.card.ClosesAt.IsZero():
		return s.awaitClosing(Backlog)
	case s.card.Inherited.Recalled != nil:
		return s.wait(Backlog, "Waiting for someone with write access to let its epic, #%d, carry on, or to add the `%s` label.", s.card.Inherited.RecalledBy, ready)
	case s.card.Kind == Epic:
		return s.wait(Backlog, "Waiting for someone with write access to comment `/drover approve`, which readies all below it: %s.", s.card.Progress)
	case strings.HasPrefix(s.Issue.Body, plannedMark):
		return s.wait(Backlog, "Waiting for someone with write access to approve its epic, and for whatever that depends on. The `%s` label starts it without its epic.", ready)
	default:
		return s.wait(Backlog, "Waiting for someone with write access to add the `%s` label.", ready)
	}
}

// labelFor sets the label for an approval that came by a command or a drag, and
// reports whether that is still to be done.
func (s *situation) labelFor() bool {
	if s.card.Approval == nil || s.card.Approval.Event != "" {
		return false
	}
	approval, labelling := *s.card.Approval, s.readyLabelling()
	// If it was set and has been taken off again, the person has changed their mind.
	wasSet := labelling.Ours && !labelling.At.Before(approval.At) && labelling.Event != s.card.Revoked
	if !s.Issue.Labels.Has(s.approvingLabel()) && !wasSet {
		s.write(forge.Approve{Label: s.approvingLabel()})
		return true
	}
	if labelling.Event == "" {
		s.lookAgain(s.now.Add(forge.SettleTime))
		return true
	}
	approval.Event = labelling.Event
	s.card.Approval, s.card.Revoked = &approval, ""
	return false
}

// revoked reports whether the ready label is left from an approval that was taken back.
func (s *situation) revoked() bool {
	return s.card.Approval == nil && s.card.Revoked != "" && s.card.Revoked == s.readyLabelling().Event
}

// awaitHistory looks once more at a label without its entry, in case the
// history was only lagging.
func (s *situation) awaitHistory() {
	if block := s.was.Status.Block; block == nil || block.Class != BlockApproval {
		s.lookAgain(s.now.Add(forge.SettleTime))
	}
}

func (s *situation) readyLabelling() forge.Labelling { return s.lastLabelling(s.approvingLabel()) }

// isFresh is false for the labelling that the approval stands on, and for an
// older one from a stale read.
func (s *situation) isFresh(labelling forge.Labelling) bool {
	known := s.card.Approval
	return labelling.Event != "" && (known == nil || known.Event != labelling.Event && !labelling.At.Before(known.At))
}

func (s *situation) approvalStands() bool {
	approval := s.card.Approval
	return approval != nil && approval.Void == "" && s.card.Lane != Backlog && s.Issue.Labels.Has(s.approvingLabel())
}

// approve starts the card afresh on the issue's present text.
func (s *situation) approve(approval Approval, given Moment) {
	s.renew(given)
	s.card.Last.Approved.advance(given)
	s.approveText(approval)
}

func (s *situation) approveText(approval Approval) {
	approval.Title, approval.Body = s.Issue.Title, s.Issue.Body
	s.card.Approval, s.card.Draft, s.card.Inherited.Recalled = &approval, "", nil
	s.card.NewText = true
	s.cover()
	s.record(Event{Type: EventApproved, By: approval.By})
	s.text = spec.Parse(approval.Body)
	s.rebuildIfChanged()
}

// rebuildIfChanged asks for a new build, on top of the old one, of a new text.
func (s *situation) rebuildIfChanged() {
	if build := s.card.Build; build != nil && !build.Adopted && !s.card.planIsFinal() && !sameBrief(build.Brief, s.brief()) {
		s.card.Build = nil
	}
}

func (s *situation) withdraw(why string) {
	s.stopJob(why)
	if s.card.Approval != nil {
		s.card.Approval = nil
		s.record(Event{Type: EventWithdrawn, Detail: why})
	}
}

// reviewEdits voids the approval on an untrusted edit, and renews its text on a
// trusted one. GitHub's times are whole seconds, so an edit in the second of
// the approval counts as later.
func (s *situation) reviewEdits() {
	approval := *s.card.Approval
	s.card.Approval = &approval
	if approval.Void != "" {
		return
	}
	if unlisted := s.Issue.UnlistedEditsBefore; !unlisted.IsZero() && !unlisted.Before(approval.At) {
		approval.Void = "The issue has been edited too often for Drover to see who made every change."
		return
	}
	edits := s.Issue.EditsSince(approval.At)
	for _, edit := range edits {
		switch {
		case edit.Ours, slices.Contains(approval.Editors, edit.By):
		case s.trusts(edit.By):
			approval.Editors = append(slices.Clip(approval.Editors), edit.By)
		default:
			approval.Void = fmt.Sprintf("The issue was edited by %s, who does not have write access, after it was approved.", edit.By)
			return
		}
	}
	if len(edits) > 0 && (approval.Title != s.Issue.Title || approval.Body != s.Issue.Body) {
		approval.Title = s.Issue.Title
		approval.Body = s.Issue.Body
		s.card.NewText = true
	}
}

// trusts reports whether someone may steer: a person with write access, or a
// bot that the policy names.
func (s *situation) trusts(login forge.Login) bool {
	switch {
	case login == "":
		return false
	case login.IsBot():
		return s.policy.Trust.Bot(string(login))
	}
	return s.canWrite(login)
}

// trustsText reports whether a text is all a trusted person's own.
func (s *situation) trustsText(text forge.Writing) bool {
	return !text.Ours && s.trusts(text.By) && (text.EditedBy == nil || s.trusts(*text.EditedBy))
}
