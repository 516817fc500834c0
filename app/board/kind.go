package board

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// Kind says how a card is finished.
type Kind string

// The kinds of card.
const (
	// Feature is finished by merging its pull request.
	Feature Kind = "feature"
	// Task is finished when a person approves its deliverable.
	Task Kind = "task"
	// Plan is an idea that is broken down into epics, and is finished with them.
	Plan Kind = "plan"
	// Epic is finished with its sub-issues. A milestone is an epic too.
	Epic Kind = "epic"
	// Chore is a pull request that Drover writes itself, and that a person merges.
	Chore Kind = "chore"
)

// does reports whether cards of this kind have jobs of that.
func (k Kind) does(work job.Kind) bool {
	switch work {
	case job.Task:
		return k == Task
	case job.Plan:
		return k == Plan
	case job.Refine:
		return false // Its own rule keeps it.
	default:
		return k.merges()
	}
}

// merges reports whether cards of this kind carry a pull request to its merge.
func (k Kind) merges() bool { return k == Feature || k == Chore }

// observeKind follows the labels until the card has work to show.
func (s *situation) observeKind() {
	if s.card.Lane == Done || s.card.Kind == Chore || s.card.Build != nil || s.card.Pull != 0 || s.card.Deliverable != nil || s.Job != nil && s.Job.State == Reported {
		return
	}
	switch labels := s.policy.Labels; {
	case s.hasKindLabel(labels.Plan):
		s.card.Kind = Plan
	case s.hasKindLabel(labels.Epic):
		s.card.Kind = Epic
	case s.hasKindLabel(labels.Task):
		s.card.Kind = Task
	default:
		s.card.Kind = Feature
	}
	if s.was.Lane != "" && (s.card.Kind == Plan) != (s.was.Kind == Plan) {
		s.withdraw("another label approves a " + string(s.card.Kind))
	}
}

// hasKindLabel passes over a label that someone untrusted has added to an
// approved issue, since it would change what was approved.
func (s *situation) hasKindLabel(label string) bool {
	if !s.Issue.Labels.Has(label) {
		return false
	}
	set, ready := s.lastLabelling(label), s.policy.Labels.Ready
	return !s.Issue.Labels.Has(ready) || set.At.Before(s.lastLabelling(ready).At) || set.Ours || s.trusts(set.By)
}

// approvingLabel is the label that approves the card.
func (s *situation) approvingLabel() string {
	if s.card.Kind == Plan {
		return s.policy.Labels.Plan
	}
	return s.policy.Labels.Ready
}

// lastLabelling is the latest time that a label was put on, if the history has one.
func (s *situation) lastLabelling(label string) Labelling { return lastOf(s.Issue.Labellings, label) }

func lastOf(history []Labelling, label string) Labelling {
	for _, labelling := range slices.Backward(history) {
		if strings.EqualFold(labelling.Label, label) {
			return labelling
		}
	}
	return Labelling{}
}
