package board

import (
	"slices"
	"strconv"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

const (
	defaultPriority = 2
	lowestPriority  = 4
)

// EntryLabels are the labels that make an issue a card.
func EntryLabels(p policy.Policy) forge.Labels {
	return forge.Labels{p.Labels.Ready, p.Labels.Backlog, p.Labels.Plan}
}

// entersBoard reports whether a label, a request or a trusted command makes the issue a card.
func (s *situation) entersBoard() bool {
	if s.Issue == nil || !s.Issue.Open || s.Repo.Standing == Unserved {
		return false
	}
	return slices.ContainsFunc(EntryLabels(s.policy), s.Issue.Labels.Has) || slices.ContainsFunc(s.Requests, Request.MakesCard) ||
		slices.ContainsFunc(s.Issue.Comments, func(comment forge.Comment) bool { return len(s.commandsIn(comment)) > 0 })
}

// observe copies onto the card what is shown of GitHub's facts.
func (s *situation) observe() {
	if s.was.Lane == "" {
		s.record(Event{Type: EventCreated})
	}
	if s.Issue == nil {
		return
	}
	s.card.Title = spec.VisibleLine(s.Issue.Title)
	s.card.OpenedAt = s.Issue.OpenedAt
	s.observeKind()
	s.card.Priority = s.priority()
	s.card.Foundation = s.Issue.Labels.Has(s.policy.Labels.Foundation)

	switch {
	case s.Pull == nil:
	case s.Pull.State != forge.PullMerged && s.Pull.Number <= s.card.Abandoned && (s.Pull.State == forge.PullClosed || s.startingOver()):
		if s.card.Pull == s.Pull.Number {
			s.abandon()
		}
		s.Pull = nil
	case s.Pull.State == forge.PullClosed && s.Pull.Number < s.card.Pull:
		s.Pull = nil // A stale read: the App has opened a newer one.
	default:
		s.card.Pull = s.Pull.Number
		last := s.card.Evidence
		s.card.Evidence.observe(s.Pull.Head, s.now)
		s.keepApprovals(last)
		if s.Pull.State == forge.PullOpen {
			s.card.Evidence.observeQueue(s.Pull.Queue, s.now)
			s.card.Drafting.observe(s.Pull.Draft, s.now)
			s.card.Status.Checks = s.Pull.Checks.Theirs().Worst()
		}
	}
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

// size is how much work a person has said that an issue is.
type size string

const (
	small         size = "small"
	medium        size = "medium"
	large         size = "large"
	architectural size = "architectural"
)

// sizes are in descending order, so the largest of several labels counts.
var sizes = []size{architectural, large, medium, small}

func (s *situation) size() size {
	for _, size := range sizes {
		if s.Issue.Labels.Has(s.policy.Labels.SizePrefix + string(size)) {
			return size
		}
	}
	return small
}
