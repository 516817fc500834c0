package board

import (
	"slices"
	"strconv"

	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

const (
	defaultPriority = 2
	lowestPriority  = 4
)

// EntryLabels are the labels that make an issue a card.
func EntryLabels(p policy.Policy) Labels { return Labels{p.Labels.Ready, p.Labels.Backlog} }

func entersBoard(issue *Issue, p policy.Policy) bool {
	return issue != nil && issue.Open && slices.ContainsFunc(EntryLabels(p), issue.Labels.Has)
}

// observe copies onto the card what is shown of GitHub's facts.
func (s *situation) observe() {
	if s.Issue == nil {
		return
	}
	s.card.Title = spec.VisibleLine(s.Issue.Title)
	s.card.OpenedAt = s.Issue.OpenedAt
	s.card.Kind = s.kind()
	s.card.Priority = s.priority()

	if s.Pull.is(PullClosed) && s.Pull.Number <= s.card.Abandoned {
		s.Pull = nil
	}
	if s.Pull.is(PullClosed) && s.Pull.Number < s.card.Pull {
		s.Pull = nil // A stale read: the App has opened a newer one.
	}
	if s.Pull != nil {
		s.card.Pull, s.card.Head = s.Pull.Number, s.Pull.Head
	}
}

func (s *situation) kind() Kind {
	switch labels := s.Issue.Labels; {
	case labels.Has(s.policy.Labels.Plan):
		return Plan
	case labels.Has(s.policy.Labels.Task):
		return Task
	}
	return Feature
}

// priority takes the most urgent of several labels.
func (s *situation) priority() int {
	for priority := 0; priority <= lowestPriority; priority++ {
		if s.Issue.Labels.Has(s.policy.Labels.PriorityPrefix + strconv.Itoa(priority)) {
			return priority
		}
	}
	return defaultPriority
}
