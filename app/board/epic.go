package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// rearranging is how long a person gets to add a sub-issue to an epic that they
// have left with no open one. Done is final, so it must not come of a half-made edit.
const rearranging = 10 * time.Minute

// Child is a sub-issue.
type Child struct {
	Blocker
	// Writing is its body.
	forge.Writing
}

// Progress counts the features and tasks below an epic or a plan, without those
// that were dropped.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

func (p Progress) String() string { return fmt.Sprintf("%d of %d done", p.Done, p.Total) }

// Readied says which children an epic's approval has been passed on to.
type Readied struct {
	By      forge.Login `json:"by"`
	Numbers []int       `json:"numbers"`
	// Outdated says that there is a newer approval to pass on.
	Outdated bool `json:"outdated,omitempty"`
}

func (r *Readied) isCurrent() bool { return r != nil && !r.Outdated }

// Nudge makes another issue due, with a request if that has a key.
type Nudge struct {
	Card    Key
	Request Request
}

// children are the issue's sub-issues.
func (s situation) children() []Child { return rule.Known(s.Children, &s.lookup.askedChildren) }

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

func (c Child) isClosed() bool { return c.done() || c.State == BlockerDropped }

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

// cover fixes which sub-issues an epic's approval is for, since it may be held back
// for days, and a triager can add others. Those already readied can still be recalled.
func (d *decider) cover() {
	d.card.Covered = nil
	if d.card.Kind != Epic {
		return
	}
	d.card.noteChildren(d.children())
	for _, child := range d.children() {
		// One that was closed first is not wanted, whoever may reopen it.
		if child.State == BlockerOpen || child.Card != nil && child.Card.Approval != nil {
			d.card.Covered = append(d.card.Covered, child.Key)
		}
	}
	if readied := d.card.Readied; readied != nil {
		d.card.Readied = &Readied{By: readied.By, Numbers: readied.Numbers, Outdated: true}
	}
}

func (d *decider) approveEpic(command Request) string {
	if !d.approvalStands() {
		return d.obeyReady(command)
	}
	d.extend(command)
	d.card.Last.Approved.advance(d.momentOf(command))
	return ""
}

// extend has a standing approval cover the sub-issues as they are now, in this person's name.
func (d *decider) extend(command Request) {
	approval := *d.card.Approval
	approval.ExtendedBy, approval.ExtendedAt = command.By, later(command.At, later(approval.At, approval.ExtendedAt))
	d.card.Approval = &approval
	d.cover()
}

// readyChildren passes an epic's approval on, to all of them in one commit. A
// sub-issue that is added later was not approved with it, unless its plan had
// yet to file it. It never settles.
func readyChildren(s approved) step {
	approval := s.approval
	first := !s.card.Readied.isCurrent()
	ready := Request{Verb: VerbReady, By: cmp.Or(approval.ExtendedBy, approval.By), At: later(approval.ExtendedAt, approval.At)}
	readied := Readied{By: ready.By}
	if s.card.Readied != nil {
		readied.Numbers = slices.Clone(s.card.Readied.Numbers)
	}
	var next step
	for _, child := range s.children() {
		planned := child.Ours && strings.HasPrefix(child.Body, partOf(s.card.Number)) && !child.At.Before(approval.At.Truncate(time.Second))
		covered := first && slices.Contains(s.card.Covered, child.Key)
		listed := child.Key.Repo == s.card.Repo && slices.Contains(readied.Numbers, child.Key.Number)
		switch {
		case listed && !first, child.State != BlockerOpen && (child.Card == nil || child.Card.Lane == Done):
		case child.Key.Repo == s.card.Repo && (planned || covered && (child.Ours || s.lookup.Trusts(child.By))):
			if !listed {
				readied.Numbers = append(readied.Numbers, child.Key.Number)
			}
			next.Nudges = append(next.Nudges, s.passOn(child.Key, ready))
		case child.State == BlockerOpen && (child.Card == nil || child.Card.Approval == nil):
			next.Advice = append(next.Advice, fmt.Sprintf("The epic's approval does not cover %s, which needs its own.", s.nameOf(child.Blocker)))
		}
	}
	s.card.Readied = &readied
	return next.remembering(s.card)
}

// recallChildren takes the approval back from them once a person has stopped the epic, or it is none any more.
func (d *decider) recallChildren() {
	stopped := d.card.Approval == nil || d.card.StickyBlock != nil || d.card.Lane == Cancelled || d.card.Kind != Epic
	readied, children := d.card.Readied, d.card.Children
	if readied == nil || d.card.Lane == Done || !stopped {
		return
	}
	if d.card.Kind != Epic {
		children = d.was.Children
	}
	for _, child := range children {
		if child.Repo == d.card.Repo && slices.Contains(readied.Numbers, child.Number) {
			recall := Request{Verb: VerbBacklog, By: readied.By, At: d.onGitHub(d.now)}
			d.decision.Nudges = append(d.decision.Nudges, d.passOn(child, recall))
		}
	}
	d.card.Readied = nil
}

// passOn gives a child a command in the epic's name.
func (s situation) passOn(child Key, request Request) Nudge {
	request.Epic = s.card.Number
	request.Key = RequestKey(fmt.Sprintf("epic-%d-%d-%s", s.card.Number, s.now.UnixNano(), request.Verb))
	return Nudge{Card: child, Request: request}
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
	for _, child := range open {
		names = append(names, s.nameOf(child.Blocker))
		if child.Card != nil && child.Card.Lane == Backlog && child.Card.Approval == nil {
			unapproved = append(unapproved, s.nameOf(child.Blocker))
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
		return waitForPerson(InReview, "Waiting for someone with write access to comment `/drover approve` on %s: %s.", prose.Enumerate(unapproved), s.card.Progress)
	}
	return wait(InProgress, "Waiting for %s to be done: %s.", prose.Enumerate(names), s.card.Progress)
}
