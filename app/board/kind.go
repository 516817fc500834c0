package board

import (
	"time"

	"github.com/drover/drover/app/forge"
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
	if s.card.Lane == Done || s.card.Kind == Chore || s.hasWork() {
		return
	}
	switch labels := s.policy.Labels; {
	case s.isLabelled(Plan, labels.Plan):
		s.card.Kind = Plan
	case s.isLabelled(Epic, labels.Epic):
		s.card.Kind = Epic
	case s.isLabelled(Task, labels.Task):
		s.card.Kind = Task
	default:
		s.card.Kind = Feature
	}
	if s.was.Lane == "" || s.card.Kind == s.was.Kind {
		return
	}
	s.card.Planning, s.card.Children, s.card.Progress = nil, nil, Progress{}
	s.card.ClosesAt, s.card.Inherited.Recalled = time.Time{}, nil
	s.cover()
	if s.card.Kind == Plan || s.was.Kind == Plan {
		s.withdraw("another label approves a " + string(s.card.Kind))
	}
}

func (s *situation) hasWork() bool {
	card := s.card
	return card.Build != nil || card.Unsigned != nil || card.Pull != 0 || card.Deliverable != nil || s.Job != nil && s.Job.State == Reported
}

// isLabelled passes over what someone untrusted has done with a kind's label
// since the issue was approved, because it would change what was approved.
func (s *situation) isLabelled(kind Kind, label string) bool {
	has, change := s.Issue.Labels.Has(label), s.lastLabelling(label)
	if !has {
		change = forge.LastLabelling(s.Issue.Unlabellings, label)
	}
	ready, approval := s.policy.Labels.Ready, s.card.Approval
	wasSeen := change.At.Before(s.lastLabelling(ready).At) || approval != nil && change.At.Before(approval.At)
	if has == (s.card.Kind == kind) || !s.Issue.Labels.Has(ready) || wasSeen || change.Ours || s.trusts(change.By) {
		return has
	}
	return !has
}

// approvingLabel is the label that approves the card.
func (s *situation) approvingLabel() string {
	if s.card.Kind == Plan {
		return s.policy.Labels.Plan
	}
	return s.policy.Labels.Ready
}

// lastLabelling is the latest time that a label was put on, if the history has one.
func (s *situation) lastLabelling(label string) forge.Labelling {
	return forge.LastLabelling(s.Issue.Labellings, label)
}
