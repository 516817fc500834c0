package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// Approval is a trusted person's go-ahead for one text.
type Approval struct {
	By    Login     `json:"by"`
	Event EventID   `json:"event"`
	At    time.Time `json:"at"`
	Title string    `json:"title"`
	Body  string    `json:"body"`
	// Editors have changed the text since, and were trusted when they did.
	Editors []Login `json:"editors,omitempty"`
	// Void says why the approval no longer holds.
	Void string `json:"void,omitempty"`
}

// requireApproval lets a card on only under a standing approval. The label
// alone is none: triagers can set it, and an issue form sets it for anyone.
func requireApproval(s *situation) bool {
	ready := s.policy.Labels.Ready
	if !s.Issue.Labels.Has(ready) {
		s.withdraw(fmt.Sprintf("`%s` was removed", ready))
		return s.wait(Backlog, "Waiting for someone with write access to add the `%s` label.", ready)
	}
	again := fmt.Sprintf("Waiting for someone with write access to read the issue, then remove the `%s` label and add it again.", ready)

	labelling, fresh := freshLabelling(s.card, s.Issue, s.policy)
	if fresh {
		s.withdraw(fmt.Sprintf("`%s` was removed and added again", ready))
		switch {
		case labelling.At.Before(s.Repo.Since):
			return s.wait(Backlog, "This issue was labelled before Drover was installed. To start it, remove the `%s` label and add it again.", ready)
		case !s.trusts(labelling.By):
			reason := fmt.Sprintf("`%s` was added by %s, who does not have write access.", ready, labelling.By)
			return s.block(Backlog, Block{Class: BlockApproval, Reason: reason}, "%s", again)
		}
		s.approve(Approval{By: labelling.By, Event: labelling.Event, At: labelling.At})
	}
	if s.card.Approval == nil {
		s.awaitHistory()
		reason := fmt.Sprintf("GitHub's history does not show who added `%s`.", ready)
		return s.block(Backlog, Block{Class: BlockApproval, Reason: reason}, "%s", again)
	}

	s.reviewEdits()
	if void := s.card.Approval.Void; void != "" {
		s.stopJob("the approval is void")
		return s.block(Backlog, Block{Class: BlockApproval, Reason: void}, "%s", again)
	}
	s.text = spec.Parse(s.card.Approval.Body)
	// A new approval of a new text asks for a new build, and so does an edit
	// that came while the build was being reported.
	if build := s.card.Build; build != nil && (fresh || s.card.Pull == 0) && !sameBrief(build.Brief, s.brief()) {
		s.card.Build = nil
	}
	return false
}

// awaitHistory looks once more at a label without its entry, in case the
// history was only lagging.
func (s *situation) awaitHistory() {
	if block := s.was.Status.Block; block == nil || block.Class != BlockApproval {
		s.lookAgain(s.now.Add(settleTime))
	}
}

// freshLabelling finds the latest time that the ready label was put on, unless
// the card's approval already stands on it.
func freshLabelling(card Card, issue *Issue, p policy.Policy) (Labelling, bool) {
	for _, labelling := range slices.Backward(issue.Labellings) {
		if strings.EqualFold(labelling.Label, p.Labels.Ready) {
			known := card.Approval
			return labelling, known == nil || known.Event != labelling.Event && !labelling.At.Before(known.At)
		}
	}
	return Labelling{}, false
}

// approve starts the card afresh on the issue's present text.
func (s *situation) approve(approval Approval) {
	approval.Title, approval.Body = s.Issue.Title, s.Issue.Body
	s.card.Approval = &approval
	s.card.Stuck, s.card.Retry, s.card.Spent = nil, nil, Spent{}
	s.record(Event{Type: EventApproved, By: approval.By})

	if s.Pull.is(PullClosed) && !s.Pull.ClosedAt.After(approval.At) {
		s.card.Abandoned = s.Pull.Number
		s.Pull, s.card.Pull, s.card.Head, s.card.Build = nil, 0, "", nil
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
	edits := s.Issue.editsSince(approval.At)
	for _, edit := range edits {
		switch {
		case slices.Contains(approval.Editors, edit.By):
		case s.trusts(edit.By):
			approval.Editors = append(slices.Clip(approval.Editors), edit.By)
		default:
			approval.Void = fmt.Sprintf("The issue was edited after its approval by %s, who does not have write access.", edit.By)
			return
		}
	}
	if len(edits) > 0 {
		approval.Title, approval.Body = s.Issue.Title, s.Issue.Body
	}
}

func (i *Issue) editsSince(at time.Time) []Edit {
	return slices.DeleteFunc(slices.Clone(i.Edits), func(edit Edit) bool { return edit.At.Before(at) })
}
