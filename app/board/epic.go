package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
)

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
	approval.ExtendedBy = command.By
	approval.ExtendedAt = later(command.At, later(approval.At, approval.ExtendedAt))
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
	readied := d.card.Readied
	children := d.card.Children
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
