package board

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
)

// observeKind follows the labels until the card has work to show.
func (d *decider) observeKind() {
	if d.isPull() {
		d.card.Kind = Adopted
	}
	if d.card.Lane == Done || d.card.Kind != "" && !d.card.Kind.CanBeChosen() || d.hasWork() {
		return
	}
	d.card.Kind = d.labelledKind()
	if d.was.Lane == "" || d.card.Kind == d.was.Kind {
		return
	}
	d.card.Planning = nil
	d.card.Children = nil
	d.card.Progress = Progress{}
	d.card.ClosesAt = time.Time{}
	d.card.Inherited.Recalled = nil
	d.cover()
	if d.card.Kind == Plan || d.was.Kind == Plan {
		d.withdraw("another label approves a " + string(d.card.Kind))
	}
}

func (s situation) labelledKind() Kind {
	for _, row := range slices.Backward(kinds) {
		if label := row.kind.Label(s.policy.Labels); label != "" && s.isLabelled(row.kind, label) {
			return row.kind
		}
	}
	return Feature
}

func (s situation) hasWork() bool {
	card := s.card
	return card.Build != nil || card.Staged != nil || card.Pull != 0 || card.Deliverable != nil || s.Job != nil && s.Job.State == Reported
}

// isLabelled passes over what someone untrusted has done with a kind's label
// since the issue was approved, because it would change what was approved.
func (s situation) isLabelled(kind Kind, label string) bool {
	has := s.Issue.Labels.Has(label)
	change := s.lastLabelling(label)
	if !has {
		change = forge.LastLabelling(s.Issue.Unlabellings, label)
	}
	ready := s.policy.Labels.Ready
	approval := s.card.Approval
	wasSeen := change.At.Before(s.lastLabelling(ready).At) || approval != nil && change.At.Before(approval.At)
	if has == (s.card.Kind == kind) || !s.Issue.Labels.Has(ready) || wasSeen || change.Ours || s.lookup.Trusts(change.By) {
		return has
	}
	return !has
}

// approvingLabel is the label that approves the card.
func (s situation) approvingLabel() string {
	if s.card.Kind == Plan {
		return s.policy.Labels.Plan
	}
	return s.policy.Labels.Ready
}

// lastLabelling is the latest time that a label was put on, if the history has one.
func (s situation) lastLabelling(label string) forge.Labelling {
	return forge.LastLabelling(s.Issue.Labellings, label)
}
