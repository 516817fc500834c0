package board

import (
	"time"

	"github.com/drover/drover/app/forge"
)

// Inheritance is what a sub-issue remembers of its epic's approvals. An epic passes
// the same one on again whenever it is reopened, which a triager can do.
type Inheritance struct {
	// Until is the time up to which approvals are no news: they were heard, or a person has overruled them.
	Until time.Time `json:"until,omitzero"`
	// Recalled is the approval that the epic took back, for when it carries on.
	Recalled   *Approval `json:"recalled,omitempty"`
	RecalledBy int       `json:"recalled_by,omitempty"`
}

// overrule is for a person who stops the card: no approval of the epic from before then starts it again.
func (i *Inheritance) overrule(at time.Time) {
	i.Until = later(i.Until, at)
	i.Recalled = nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// heedEpic follows the epic even while the issue is closed, since it may be reopened.
func (d *decider) heedEpic(request Request) {
	switch {
	case d.card.Lane == Done:
	case d.card.Kind == Plan: // Its own label approves it, and to take that off would make it a feature.
	case request.Verb == VerbBacklog:
		d.recall(request)
	case d.isNews(request):
		d.inherit(request)
	case d.card.Inherited.Recalled != nil:
		d.carryOn(request)
	}
}

func (s situation) isNews(request Request) bool {
	removal := forge.LastLabelling(s.Issue.Unlabellings, s.approvingLabel())
	return request.At.After(s.card.Inherited.Until) && (removal.Ours || request.At.After(removal.At))
}

// inherit takes an approval whose giver need not have read this issue, so it lifts
// no block and renews no budget.
func (d *decider) inherit(request Request) {
	d.card.Inherited = Inheritance{Until: request.At}
	d.card.Last.Approved.advance(d.momentOf(request))
	d.recordCommand(request)
	switch {
	case !d.approvalStands():
		d.withdraw("it was approved afresh")
		d.approveText(Approval{By: request.By, At: request.At, Void: d.strangersEdit()})
	case d.card.Kind == Epic:
		d.extend(request)
	}
}

// strangersEdit says why the text is not all trusted people's, if it is not.
func (s situation) strangersEdit() string {
	const uncovered = "Its epic's approval does not cover the issue, which "
	if !s.Issue.UnlistedEditsBefore.IsZero() {
		return uncovered + "has been edited too often for Drover to see who made every change."
	}
	for _, edit := range s.Issue.Edits {
		if !edit.Ours && !s.lookup.Trusts(edit.By) {
			return uncovered + "was edited by " + edit.By.String() + ", who does not have write access."
		}
	}
	return ""
}

func (d *decider) recall(request Request) {
	approval := d.card.Approval
	d.recordCommand(request)
	d.takeBack(request)
	if approval != nil && (approval.Event == "" || d.Issue.Labels.Has(d.approvingLabel())) {
		d.card.Inherited.Recalled = approval
		d.card.Inherited.RecalledBy = request.Epic
	}
}

// carryOn restores the recalled approval as it was, so it covers nothing new.
func (d *decider) carryOn(request Request) {
	approval := *d.card.Inherited.Recalled
	approval.Event = "" // The label was taken off.
	d.card.Approval = &approval
	d.card.Draft = ""
	d.card.Inherited = Inheritance{Until: d.card.Inherited.Until}
	d.recordCommand(request)
}
