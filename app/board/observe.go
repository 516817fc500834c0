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
func (s situation) entersBoard() bool {
	if s.Issue == nil || !s.Issue.Open || s.Repo.Standing == Unserved {
		return false
	}
	if s.isPull() {
		return s.pullEntersBoard()
	}
	return slices.ContainsFunc(EntryLabels(s.policy), s.Issue.Labels.Has) || slices.ContainsFunc(s.Requests, Request.MakesCard) ||
		slices.ContainsFunc(s.Issue.Comments, func(comment forge.Comment) bool { return len(s.commandsIn(comment)) > 0 })
}

// observe copies onto the card what is shown of GitHub's facts.
func (d *decider) observe() {
	// These are worked out afresh by every decision.
	d.card.Status = Status{}
	d.card.Update = Update{}
	if d.was.Lane == "" {
		d.record(Event{Type: EventCreated})
	}
	if d.Issue == nil {
		return
	}
	d.card.Title = spec.VisibleLine(d.Issue.Title)
	d.card.OpenedAt = d.Issue.OpenedAt
	d.observeKind()
	d.observeAdoption()
	d.card.Priority = d.priority()
	d.card.Foundation = d.Issue.Labels.Has(d.policy.Labels.Foundation)

	switch {
	case d.Pull == nil:
	case d.Pull.State != forge.PullMerged && d.Pull.Number <= d.card.Abandoned && (d.Pull.State == forge.PullClosed || d.startingOver()):
		if d.card.Pull == d.Pull.Number {
			d.abandon()
		}
		d.Pull = nil
	case d.Pull.State == forge.PullClosed && d.Pull.Number < d.card.Pull:
		d.Pull = nil // A stale read: the App has opened a newer one.
	default:
		d.card.Pull = d.Pull.Number
		d.card.Observe(*d.Pull, d.Job != nil, d.now)
		if d.Pull.State == forge.PullOpen {
			d.card.Status.Checks = d.Pull.Checks.Theirs().Worst()
			d.card.Status.FailedChecks = d.Pull.Checks.Theirs().In(forge.CheckFailed).Names()
		}
	}
}

// priority takes the most urgent of several labels.
func (s situation) priority() int {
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

func (s situation) size() size {
	for _, size := range sizes {
		if s.Issue.Labels.Has(s.policy.Labels.SizePrefix + string(size)) {
			return size
		}
	}
	return small
}
