package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/prose"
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

// children asks for the sub-issues, and remembers them so that their changes
// make the card due.
func (s *situation) children() []Child {
	children := known(s.Children, &s.decision.Questions.Children)
	s.card.Children, s.card.Progress = nil, Progress{}
	for _, child := range children {
		if child.Key != (Key{}) {
			s.card.Children = append(s.card.Children, child.Key)
		}
		own := Progress{Total: 1}
		if child.Card != nil && child.Card.Progress.Total > 0 {
			own = child.Card.Progress
		}
		if child.done() {
			own.Done = own.Total
		} else if child.State == BlockerDropped {
			continue
		}
		s.card.Progress.Done += own.Done
		s.card.Progress.Total += own.Total
	}
	s.card.WaitsFor = slices.Clone(s.card.Children)
	return children
}

// childrenFinished reports whether the last child has closed, and not all for nothing.
func (s *situation) childrenFinished() bool {
	open := slices.ContainsFunc(s.children(), func(child Child) bool { return !child.done() && child.State != BlockerDropped })
	return !open && s.card.Progress.Done > 0
}

// epicFinished holds at once if the last child has closed, and after a while if
// the list of them has changed.
func (s *situation) epicFinished() bool {
	if !s.childrenFinished() {
		s.card.ClosesAt = time.Time{}
		return false
	}
	if !slices.Equal(s.card.Children, s.was.Children) {
		s.card.ClosesAt = s.now.Add(rearranging)
	}
	if s.now.Before(s.card.ClosesAt) {
		s.lookAgain(s.card.ClosesAt)
		return false
	}
	return true
}

func (s *situation) awaitClosing(lane Lane) bool {
	return s.wait(lane, "Waiting until %s to close it, in case a sub-issue is yet to be added: %s.", prose.ClockTime(s.card.ClosesAt), s.card.Progress)
}

// cover fixes which sub-issues an epic's approval is for, since it may be held back
// for days, and a triager can add others. Those already readied can still be recalled.
func (s *situation) cover() {
	if s.card.Covered = nil; s.card.Kind != Epic {
		return
	}
	for _, child := range s.children() {
		// One that was closed first is not wanted, whoever may reopen it.
		if child.State == BlockerOpen || child.Card != nil && child.Card.Approval != nil {
			s.card.Covered = append(s.card.Covered, child.Key)
		}
	}
	if readied := s.card.Readied; readied != nil {
		s.card.Readied = &Readied{By: readied.By, Numbers: readied.Numbers, Outdated: true}
	}
}

func (s *situation) approveEpic(command Request) string {
	if !s.approvalStands() {
		return s.obeyReady(command)
	}
	s.extend(command)
	s.card.Last.Approved.advance(s.momentOf(command))
	return ""
}

// extend has a standing approval cover the sub-issues as they are now, in this person's name.
func (s *situation) extend(command Request) {
	approval := *s.card.Approval
	approval.ExtendedBy, approval.ExtendedAt = command.By, later(command.At, later(approval.At, approval.ExtendedAt))
	s.card.Approval = &approval
	s.cover()
}

// readyChildren passes an epic's approval on, to all of them in one commit. A
// sub-issue that is added later was not approved with it, unless its plan had
// yet to file it. It settles nothing.
func readyChildren(s *situation) bool {
	approval, first := s.card.Approval, !s.card.Readied.isCurrent()
	ready := Request{Verb: VerbReady, By: cmp.Or(approval.ExtendedBy, approval.By), At: later(approval.ExtendedAt, approval.At)}
	readied := Readied{By: ready.By}
	if s.card.Readied != nil {
		readied.Numbers = slices.Clone(s.card.Readied.Numbers)
	}
	for _, child := range s.children() {
		planned := child.Ours && strings.HasPrefix(child.Body, partOf(s.card.Number)) && !child.At.Before(approval.At.Truncate(time.Second))
		covered := first && slices.Contains(s.card.Covered, child.Key)
		listed := child.Key.Repo == s.card.Repo && slices.Contains(readied.Numbers, child.Key.Number)
		switch {
		case listed && !first, child.State != BlockerOpen && (child.Card == nil || child.Card.Lane == Done):
		case child.Key.Repo == s.card.Repo && (planned || covered && (child.Ours || s.trusts(child.By))):
			if !listed {
				readied.Numbers = append(readied.Numbers, child.Key.Number)
			}
			s.command(child.Key, ready)
		case child.State == BlockerOpen && (child.Card == nil || child.Card.Approval == nil):
			s.card.Status.Advice = append(s.card.Status.Advice, fmt.Sprintf("The epic's approval does not cover %s, which needs its own.", s.nameOf(child.Blocker)))
		}
	}
	s.card.Readied = &readied
	return false
}

// recallChildren takes the approval back from them once a person has stopped the epic, or it is none any more.
func (s *situation) recallChildren() {
	stopped := s.card.Approval == nil || s.card.StickyBlock != nil || s.card.Lane == Cancelled || s.card.Kind != Epic
	readied, children := s.card.Readied, s.card.Children
	if readied == nil || s.card.Lane == Done || !stopped {
		return
	}
	if s.card.Kind != Epic {
		children = s.was.Children
	}
	for _, child := range children {
		if child.Repo == s.card.Repo && slices.Contains(readied.Numbers, child.Number) {
			s.command(child, Request{Verb: VerbBacklog, By: readied.By, At: s.onGitHub(s.now)})
		}
	}
	s.card.Readied = nil
}

func (s *situation) command(child Key, request Request) {
	request.Epic = s.card.Number
	request.Key = RequestKey(fmt.Sprintf("epic-%d-%d-%s", s.card.Number, s.now.UnixNano(), request.Verb))
	s.decision.Nudges = append(s.decision.Nudges, Nudge{Card: child, Request: request})
}

// awaitChildren says how far they are.
func awaitChildren(s *situation) bool {
	var open, unapproved []string
	for _, child := range s.children() {
		if child.done() || child.State == BlockerDropped {
			continue
		}
		if open = append(open, s.nameOf(child.Blocker)); child.Card != nil && child.Card.Lane == Backlog && child.Card.Approval == nil {
			unapproved = append(unapproved, s.nameOf(child.Blocker))
		}
		if !child.Watched {
			s.lookAgain(s.now.Add(outsideWatch))
		}
	}
	switch {
	case !s.card.ClosesAt.IsZero():
		return s.awaitClosing(InProgress)
	case open == nil && s.card.Progress.Done == 0:
		s.card.Status.Person = true
		return s.wait(Ready, "Waiting for someone with write access to add sub-issues and comment `/drover approve`, or to close the issue.")
	case open == nil:
		return s.awaitSomeone("Waiting for someone with write access to merge or close the pull request with the decision records.")
	case s.card.Kind == Plan && unapproved != nil:
		return s.awaitSomeone("Waiting for someone with write access to comment `/drover approve` on %s: %s.", prose.Enumerate(unapproved), s.card.Progress)
	}
	return s.wait(InProgress, "Waiting for %s to be done: %s.", prose.Enumerate(open), s.card.Progress)
}
