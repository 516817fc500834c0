package board

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/spec"
)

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
	case d.isUnlabelled() && d.card.Kind != Adopted:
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

// isFresh is false for the labelling that the approval stands on, and for an
// older one from a stale read.
func (s situation) isFresh(labelling forge.Labelling) bool {
	known := s.card.Approval
	if known.IsByPolicy() { // Only a label that approves replaces that, and a bot may set labels itself.
		return labelling.Event != "" && !labelling.At.Before(s.Repo.Since) && s.lookup.Trusts(labelling.By)
	}
	return labelling.Event != "" && (known == nil || known.Event != labelling.Event && !labelling.At.Before(known.At))
}

// approve starts the card afresh on the issue's present text.
func (d *decider) approve(approval Approval, given Moment) {
	d.renew(given)
	d.card.Last.Approved.advance(given)
	d.approveText(approval)
}

// Approver is whom to show as such. A bot cannot approve its own pull request: the policy does.
func (a *Approval) Approver() forge.Login {
	if a.IsByPolicy() {
		return forge.Policy
	}
	return a.By
}

func (d *decider) approveText(approval Approval) {
	approval.Title = d.Issue.Title
	approval.Body = d.Issue.Body
	d.card.Approval = &approval
	d.card.Draft = ""
	d.card.Inherited.Recalled = nil
	d.card.NewText = true
	d.cover()
	d.record(Event{Type: EventApproved, By: approval.Approver()})
	d.text = d.parse(approval.Body)
	d.rebuildIfChanged()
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
		approval.Void = "The " + d.noun() + " has been edited too often for Drover to see who made every change."
		return
	}
	edits := d.Issue.EditsSince(approval.At)
	for _, edit := range edits {
		switch {
		case edit.Ours, slices.Contains(approval.Editors, edit.By), d.editsByHabit(edit.By):
		case d.lookup.Trusts(edit.By):
			approval.Editors = append(slices.Clip(approval.Editors), edit.By)
		default:
			approval.Void = fmt.Sprintf("The %s was edited by %s, who does not have write access, after it was approved.", d.noun(), edit.By)
			return
		}
	}
	if len(edits) > 0 && (approval.Title != d.Issue.Title || approval.Body != d.Issue.Body) {
		approval.Title = d.Issue.Title
		approval.Body = d.Issue.Body
		d.card.NewText = true
	}
}

// takeText parses the approved text, and drops a build that a change of it has outdated.
func (d *decider) takeText() {
	d.text = d.parse(d.card.Approval.Body)
	if build := d.card.Build; build != nil && sameBrief(build.Brief, d.approved().brief()) {
		d.card.NewText = false
	}
	if d.card.NewText && (d.card.Pull == 0 || d.approved().criteriaChanged()) {
		d.rebuildIfChanged()
	}
}

// rebuildIfChanged asks for a new build, on top of the old one, of a new text.
func (d *decider) rebuildIfChanged() {
	if build := d.card.Build; build != nil && !build.Adopted && !d.card.planIsFinal() && !sameBrief(build.Brief, d.approved().brief()) {
		d.card.Build = nil
	}
}
