package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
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
func requireApproval(s situation) step {
	const again = "Waiting for someone with write access to read the issue, then comment `/drover ready`, or remove the `%s` label and add it again."
	ready := s.approvingLabel()
	approval := s.card.Approval
	switch labelling := s.readyLabelling(); {
	case s.isApproved():
		return pass
	case s.awaitsLabel():
		return s.addLabel()
	case s.isUnlabelled():
		return s.awaitApproval()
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
	case labelling.At.Before(s.Repo.Since):
		return wait(Backlog, "This issue was labelled before Drover was installed. To start it, comment `/drover ready`, or remove the `%s` label and add it again.", ready)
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

// isUnlabelled reports whether the issue has no approving label that counts.
func (s situation) isUnlabelled() bool { return !s.Issue.Labels.Has(s.approvingLabel()) || s.revoked() }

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
	case !s.card.ClosesAt.IsZero():
		return s.awaitClosing(Backlog)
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

// takeApproval brings the approval in line with the issue's labels and its edits.
func (d *decider) takeApproval() {
	if d.awaitsLabel() && d.labelWasSet() {
		d.matchLabelling()
	}
	switch {
	case d.awaitsLabel():
		return
	case d.isUnlabelled():
		d.withdraw(fmt.Sprintf("`%s` was removed", d.approvingLabel()))
	case d.isFresh(d.readyLabelling()):
		d.takeLabelling(d.readyLabelling())
	}
	if d.card.Approval != nil {
		d.reviewEdits()
	}
	switch {
	case d.isApproved():
		d.takeText()
	case d.isUnlabelled():
		// Its blockers are noted all the same, so that a plan can be made before anything starts.
		d.blockersNamedIn(spec.Parse(d.Issue.Body))
	}
}

// matchLabelling ties an approval that came by a command or a drag to its label's entry in the history.
func (d *decider) matchLabelling() {
	approval := *d.card.Approval
	approval.Event = d.readyLabelling().Event
	if approval.Event != "" {
		d.card.Approval = &approval
		d.card.Revoked = ""
	}
}

// takeLabelling approves the card if a trusted person has just put the label on.
// For any other labelling, requireApproval says why it does not count.
func (d *decider) takeLabelling(labelling forge.Labelling) {
	d.withdraw(fmt.Sprintf("`%s` was removed and added again", d.approvingLabel()))
	switch {
	case labelling.At.Before(d.Repo.Since), labelling.Ours:
	case d.withdrawalOutlasts(labelling):
		d.card.Revoked = labelling.Event
	case d.lookup.Trusts(labelling.By):
		d.approve(Approval{By: labelling.By, Event: labelling.Event, At: labelling.At}, d.momentOfLabel(labelling))
	}
}

// takeText parses the approved text, and drops a build that a change of it has outdated.
func (d *decider) takeText() {
	d.text = spec.Parse(d.card.Approval.Body)
	if build := d.card.Build; build != nil && sameBrief(build.Brief, d.approved().brief()) {
		d.card.NewText = false
	}
	if d.card.NewText && (d.card.Pull == 0 || d.approved().criteriaChanged()) {
		d.rebuildIfChanged()
	}
}

// revoked reports whether the ready label is left from an approval that was taken back.
func (s situation) revoked() bool {
	return s.card.Approval == nil && s.card.Revoked != "" && s.card.Revoked == s.readyLabelling().Event
}

func (s situation) readyLabelling() forge.Labelling { return s.lastLabelling(s.approvingLabel()) }

// isFresh is false for the labelling that the approval stands on, and for an
// older one from a stale read.
func (s situation) isFresh(labelling forge.Labelling) bool {
	known := s.card.Approval
	return labelling.Event != "" && (known == nil || known.Event != labelling.Event && !labelling.At.Before(known.At))
}

func (s situation) approvalStands() bool {
	approval := s.card.Approval
	return approval != nil && approval.Void == "" && s.card.Lane != Backlog && s.Issue.Labels.Has(s.approvingLabel())
}

// approve starts the card afresh on the issue's present text.
func (d *decider) approve(approval Approval, given Moment) {
	d.renew(given)
	d.card.Last.Approved.advance(given)
	d.approveText(approval)
}

func (d *decider) approveText(approval Approval) {
	approval.Title, approval.Body = d.Issue.Title, d.Issue.Body
	d.card.Approval, d.card.Draft, d.card.Inherited.Recalled = &approval, "", nil
	d.card.NewText = true
	d.cover()
	d.record(Event{Type: EventApproved, By: approval.By})
	d.text = spec.Parse(approval.Body)
	d.rebuildIfChanged()
}

// rebuildIfChanged asks for a new build, on top of the old one, of a new text.
func (d *decider) rebuildIfChanged() {
	if build := d.card.Build; build != nil && !build.Adopted && !d.card.planIsFinal() && !sameBrief(build.Brief, d.approved().brief()) {
		d.card.Build = nil
	}
}

func (d *decider) withdraw(why string) {
	d.stopJob(why)
	if d.card.Approval != nil {
		d.card.Approval = nil
		d.record(Event{Type: EventWithdrawn, Detail: why})
	}
}

// reviewEdits voids the approval on an untrusted edit, and renews its text on a
// trusted one. GitHub's times are whole seconds, so an edit in the second of
// the approval counts as later.
func (d *decider) reviewEdits() {
	approval := *d.card.Approval
	d.card.Approval = &approval
	if approval.Void != "" {
		return
	}
	if unlisted := d.Issue.UnlistedEditsBefore; !unlisted.IsZero() && !unlisted.Before(approval.At) {
		approval.Void = "The issue has been edited too often for Drover to see who made every change."
		return
	}
	edits := d.Issue.EditsSince(approval.At)
	for _, edit := range edits {
		switch {
		case edit.Ours, slices.Contains(approval.Editors, edit.By):
		case d.lookup.Trusts(edit.By):
			approval.Editors = append(slices.Clip(approval.Editors), edit.By)
		default:
			approval.Void = fmt.Sprintf("The issue was edited by %s, who does not have write access, after it was approved.", edit.By)
			return
		}
	}
	if len(edits) > 0 && (approval.Title != d.Issue.Title || approval.Body != d.Issue.Body) {
		approval.Title = d.Issue.Title
		approval.Body = d.Issue.Body
		d.card.NewText = true
	}
}

// Approver is the person who approved the card. It is empty for a bot or a token.
func (c Card) Approver() forge.Login {
	if c.Approval == nil || !c.Approval.By.IsPerson() {
		return ""
	}
	return c.Approval.By
}
