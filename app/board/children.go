package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// Child is a sub-issue.
type Child struct {
	Blocker
	// Writing is its body.
	forge.Writing
}

func (c Child) isClosed() bool { return c.done() || c.State == BlockerDropped }

// Progress counts the features and tasks below an epic or a plan, without those
// that were dropped.
type Progress struct {
	Done  int `json:"done" doc:"How many are done."`
	Total int `json:"total" doc:"How many there are, without those closed as not planned."`
}

func (p Progress) String() string { return fmt.Sprintf("%d of %d done", p.Done, p.Total) }

// children are the issue's sub-issues.
func (s situation) children() []Child { return rule.Known(s.Children, &s.lookup.missingChildren) }

// noteChildren remembers the sub-issues, so that their changes make the card due.
func (c *Card) noteChildren(children []Child) {
	c.Children = nil
	for _, child := range children {
		if child.Key != (Key{}) {
			c.Children = append(c.Children, child.Key)
		}
	}
	c.Progress = progressOf(children)
	c.WaitsFor = slices.Clone(c.Children)
}

func progressOf(children []Child) (all Progress) {
	for _, child := range children {
		own := Progress{Total: 1}
		if child.Card != nil && child.Card.Progress.Total > 0 {
			own = child.Card.Progress
		}
		if child.done() {
			own.Done = own.Total
		} else if child.State == BlockerDropped {
			continue
		}
		all.Done += own.Done
		all.Total += own.Total
	}
	return all
}

// childrenFinished reports whether the last child has closed, and not all for nothing.
func (s situation) childrenFinished() bool {
	children := s.children()
	open := slices.ContainsFunc(children, func(child Child) bool { return !child.isClosed() })
	return !open && progressOf(children).Done > 0
}

// planAwaitsChildren reports whether only its sub-issues are left of a plan.
func (s situation) planAwaitsChildren() bool {
	return s.Issue != nil && s.card.Announced && !s.Pull.Is(forge.PullOpen)
}

// rearranging is how long a person gets to add a sub-issue to an epic that they have left with no open one. Done is
// final, so it must not come of a half-made edit.
//
//drover:limit planning
const rearranging = 10 * time.Minute

// observeProgress notes how far the sub-issues of an epic or a plan are. An epic may
// close at once if its last child has closed, but only after a while if the list has changed.
func (d *decider) observeProgress() {
	switch {
	case d.card.Lane == Done || d.Issue == nil:
	case d.card.Kind == Plan && d.planAwaitsChildren():
		d.card.noteChildren(d.children())
	case d.card.Kind == Epic:
		d.card.noteChildren(d.children())
		if !d.childrenFinished() {
			d.card.ClosesAt = time.Time{}
		} else if !slices.Equal(d.card.Children, d.was.Children) {
			d.card.ClosesAt = d.now.Add(rearranging)
		}
		if d.now.Before(d.card.ClosesAt) {
			d.lookAgain(d.card.ClosesAt)
		}
	}
}

func (s situation) awaitClosing(lane Lane) step {
	return wait(lane, "Waiting until %s to close it, in case a sub-issue is yet to be added: %s.", prose.ClockTime(s.card.ClosesAt), s.card.Progress)
}

// awaitChildren says how far the sub-issues are. From now on the card waits for nothing else.
func awaitChildren(s approved) step {
	s.card.noteChildren(s.children())
	open := slices.DeleteFunc(slices.Clone(s.children()), Child.isClosed)
	next := s.waitOnChildren(open).remembering(s.card)
	if slices.ContainsFunc(open, func(child Child) bool { return !child.Watched }) {
		return next.until(s.now.Add(outsideWatch))
	}
	return next
}

func (s situation) waitOnChildren(open []Child) step {
	var names, unapproved []string
	var actOn int
	for _, child := range open {
		names = append(names, s.nameOf(child.Blocker))
		if child.Card != nil && child.Card.Lane == Backlog && child.Card.Approval == nil {
			unapproved = append(unapproved, s.nameOf(child.Blocker))
			if actOn == 0 && child.Key.Repo == s.card.Repo {
				actOn = child.Key.Number
			}
		}
	}
	switch {
	case !s.card.ClosesAt.IsZero():
		return s.awaitClosing(InProgress)
	case len(open) == 0 && s.card.Progress.Done == 0:
		return waitForPerson(Ready, "Waiting for someone with write access to add sub-issues and comment `/drover approve`, or to close the issue.")
	case len(open) == 0:
		return waitForPerson(InReview, "Waiting for someone with write access to merge or close the pull request with the decision records.")
	case s.card.Kind == Plan && unapproved != nil:
		next := waitForApproval(InReview, "Waiting for someone with write access to comment `/drover approve` on %s: %s.", prose.Enumerate(unapproved), s.card.Progress)
		next.ActOn = actOn
		return next
	}
	return wait(InProgress, "Waiting for %s to be done: %s.", prose.Enumerate(names), s.card.Progress)
}
