package board

import (
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// A pull request has one base. So a card with several blockers is stacked only on a
// branch that has the work of them all, and otherwise waits for their merges.

const cannotStack = "It cannot be stacked: no one branch of Drover's has the work of all that it depends on."

func (s situation) stacksEarly() bool { return s.policy.Ready.After == policy.AfterReview }

// releasesEarly is false for a plan, which is in review before anything is built, and
// for lessons, which no coder may read before they are merged.
func (b Blocker) releasesEarly() bool {
	c := b.Card
	return c != nil && c.Lane == InReview && c.Kind != Plan && !c.proposesLessons() && c.Shown().Block == nil && !c.Foundation
}

// needsCodeOf reports whether a blocker's work goes to the same base, so that the card is useless without it.
func (s situation) needsCodeOf(b Blocker) bool {
	return s.canStack() && b.Key.Repo == s.card.Repo && b.Card != nil && b.Card.Kind.HasPull() && b.Card.ChosenBase == s.card.ChosenBase
}

// topOfBlockers is the unmerged blocker whose branch has the work of all the others. It is nil if none has.
func (s situation) topOfBlockers() *Card {
	blockers := s.blockers()
	for _, top := range blockers {
		if top.done() || top.Cycle != nil || !top.releasesEarly() || !s.needsCodeOf(top) || top.Card.Stack.Tip.Head == "" {
			continue
		}
		if !slices.ContainsFunc(blockers, func(other Blocker) bool { return s.lacks(*top.Card, other) }) {
			return top.Card
		}
	}
	return nil
}

// lacks reports whether a branch may be without work that the card needs from another blocker.
func (s situation) lacks(top Card, other Blocker) bool {
	switch {
	case other.Key == top.Key, other.Key.Repo != top.Repo, slices.Contains(top.Stack.Has, other.Key.Number):
		return false
	case !other.done():
		return s.needsCodeOf(other)
	case other.Card != nil && other.Card.Kind == Task:
		return false
	}
	return other.ClosedAt.IsZero() || !other.ClosedAt.Before(top.Stack.Since)
}

// noteWhatItHas is for the dependents that may be built on this card in turn.
func (d *decider) noteWhatItHas() {
	var has []int
	for _, blocker := range d.blockers() {
		isBelow := blocker.Key == Key{Repo: d.card.Repo, Number: d.card.Stack.On}
		if isBelow || blocker.Key.Repo == d.card.Repo && blocker.done() {
			has = append(has, blocker.Key.Number)
		}
		if isBelow && blocker.Card != nil {
			has = append(has, blocker.Card.Stack.Has...)
			d.card.Stack.Since = blocker.Card.Stack.Since
		}
	}
	slices.Sort(has)
	d.card.Stack.Has = slices.Compact(has)
}

// noteStart dates a branch that is about to leave the base.
func (d *decider) noteStart(order job.Order) {
	if d.stacksEarly() && order.Kind == job.Build && d.Branch.Head == "" && d.card.Resume == nil && !order.IsStacked() {
		d.card.Stack.Since = d.onGitHub(d.now)
	}
}
