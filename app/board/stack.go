package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
)

// Stack is a card's place among cards that are built on each other's branches. Each
// card changes only its own, and reads that of the card below it.
type Stack struct {
	// On is the card whose branch this one is built on. It is zero for one on its base.
	On int `json:"on,omitempty"`
	// Below is that card's Tip at the last look.
	Below Tip `json:"below,omitzero"`
	// Tip is where dependents find this card's work. It is zero without an open pull request.
	Tip Tip `json:"tip,omitzero"`
	// MergedAt is when its own pull request was merged.
	MergedAt time.Time `json:"merged_at,omitzero"`

	// Has are the blockers that the work was built on, and their blockers in turn.
	Has []int `json:"has,omitempty"`
	// Since is when the bottom of the stack was begun, by GitHub's clock. The work has all that was merged by then.
	Since time.Time `json:"since,omitzero"`

	// Replaced are the heads of Below that the card's work may hold, oldest first.
	Replaced []job.SHA `json:"replaced,omitempty"`
	// Followed is the head of Below that the branch is up to date with.
	Followed job.SHA `json:"followed,omitempty"`
	// Moved is true once a merge has replaced another card's commits, which stay in the branch's history.
	Moved bool `json:"moved,omitempty"`
	// Conflicts is true once git alone has failed to bring the branch up to date.
	Conflicts bool `json:"conflicts,omitempty"`
	// Refusal is why GitHub would not give the pull request its new base.
	Refusal string `json:"refusal,omitempty"`
}

// Tip is the head of a card's open pull request.
type Tip struct {
	Pull   int     `json:"pull,omitempty"`
	Branch string  `json:"branch,omitempty"`
	Head   job.SHA `json:"head,omitempty"`
}

// maxReplaced bounds Stack.Replaced, for a card that is blocked while the one below moves on.
const maxReplaced = 20

// isBehind reports whether the branch has yet to take in what has become of the card below.
func (s Stack) isBehind() bool {
	if s.On == 0 {
		return len(s.Replaced) > 0
	}
	return s.Followed != s.Below.Head
}

// mayHold keeps the oldest head in any case, since that is the one which the branch was built on.
func (s *Stack) mayHold(head job.SHA) {
	if head == "" || slices.Contains(s.Replaced, head) {
		return
	}
	s.Replaced = append(slices.Clone(s.Replaced), head)
	if len(s.Replaced) > maxReplaced {
		s.Replaced = slices.Delete(s.Replaced, 1, 2)
	}
}

// takeFollowing notes that a job has put the branch on top of its base.
func (s *Stack) takeFollowing(done landing.Delivery) {
	ordered := done.Order.Stack
	// A build that goes on from work on another commit may have stayed on that.
	resumes := slices.ContainsFunc(ordered.Replaced, func(head job.SHA) bool { return head != ordered.On })
	switch kind := done.Order.Kind; {
	case kind.MergesBase():
		s.Moved = s.Moved || len(ordered.Replaced) > 0
		// Heads that have come since the job was queued are still to be followed.
		s.Replaced = slices.DeleteFunc(slices.Clone(s.Replaced), func(head job.SHA) bool {
			return head != ordered.On && slices.Contains(ordered.Replaced, head)
		})
	case kind == job.Build && done.From == "" && !resumes:
		s.Moved = false
		s.Replaced = nil
	default:
		return
	}
	s.mayHold(ordered.On)
	s.Followed = ordered.On
	s.Conflicts = false
}

// target is the branch that the card's work is built on now, and its pull request is into.
func (s situation) target() forge.Ref {
	if stack := s.card.Stack; stack.On != 0 {
		return forge.Ref{Name: stack.Below.Branch, Head: stack.Below.Head, Unmerged: true}
	}
	return s.Base
}

// stackFor is what a job is told of the stack.
func (s situation) stackFor(kind job.Kind) (told job.Stack) {
	stack := s.card.Stack
	if stack.On != 0 {
		told.On = stack.Below.Head
		told.Trunk = s.Base.Name
	}
	resumes := kind == job.Build && s.card.Resume != nil
	if len(stack.Replaced) > 0 && (kind.MergesBase() || resumes) {
		told.Replaced = stack.Replaced
	}
	return told
}

// hasBegun reports whether the card has work that holds what it was built on. Such
// a card stays on the one below until that is merged, whatever its text then says.
func (s situation) hasBegun() bool {
	isRunning := s.Job != nil && s.Job.State != Queued
	return isRunning || s.card.Build != nil || s.card.Staged != nil || s.Branch.Head != "" && !s.startingOver()
}

// takeStack says which card this one is built on, if any, and notes where that stands.
func (d *decider) takeStack() {
	if !d.isApproved() {
		return
	}
	stack := &d.card.Stack
	switch {
	case !d.canStack():
		d.stackOn(nil)
	case d.hasBegun():
		d.followCardBelow()
	case d.stacksEarly():
		d.stackOn(d.topOfBlockers())
		d.noteWhatItHas()
	default:
		d.stackOn(nil)
	}
	if d.Branch.Head != "" {
		stack.mayHold(stack.Below.Head) // A person can merge it in at any moment.
	}
	hasMoved := stack.On != d.was.Stack.On || stack.Below != d.was.Stack.Below
	if hasMoved || d.Pull.Is(forge.PullOpen) && d.Pull.Base == d.target().Name {
		stack.Refusal = ""
	}
	d.lookup.below = stack.Below.Head
}

// canStack is false for a plan, whose decisions go to the base, and for a chore.
func (s situation) canStack() bool { return s.card.Kind == Feature || s.card.Kind == Task }

// followCardBelow also goes by the pull request's base, as after a restore or when a person has stacked it.
func (d *decider) followCardBelow() {
	number := d.card.Stack.On
	if number == 0 && d.Pull.Is(forge.PullOpen) {
		number, _ = IssueOfBranch(d.Pull.Base)
	}
	if number == 0 {
		return
	}
	switch below := d.blockerNumbered(number); {
	case below.Card == nil:
		d.card.Stack.Below.Head = ""
	case below.Card.Lane == Done:
		d.stackOn(nil)
	default:
		d.stackOn(below.Card)
	}
}

// blockerNumbered is zero if the card has no such blocker in its own repository.
func (s situation) blockerNumbered(number int) Blocker { return s.blockerAmong(s.blockers(), number) }

func (s situation) blockerAmong(blockers []Blocker, number int) Blocker {
	for _, blocker := range blockers {
		isUnread := blocker.Key == Key{} && blocker.Ref == forge.IssueRef{Repo: s.Repo.Name, Number: number}
		if isUnread || blocker.Key == (Key{Repo: s.card.Repo, Number: number}) {
			return blocker
		}
	}
	return Blocker{}
}

// stackOn takes nil for the base.
func (d *decider) stackOn(below *Card) {
	stack := &d.card.Stack
	if below == nil {
		stack.On = 0
		stack.Below = Tip{}
		stack.Followed = ""
		return
	}
	stack.On = below.Number
	stack.Below = below.Stack.Tip
	if stack.Below.Branch == "" {
		stack.Below.Branch = below.Branch()
	}
	if d.card.Stranger == "" && below.Stranger != "" {
		d.card.Stranger = fmt.Sprintf("It is built on #%d, in which someone without write access had a hand.", below.Number)
	}
}

// noteTip shows dependents where the card's work is. Each change of it costs them
// a pass, so a card that nothing can be stacked on has none.
func (d *decider) noteTip() {
	stack := &d.card.Stack
	isWanted := d.stacksEarly() || d.HasStacked || stack.Tip != Tip{}
	switch {
	case d.Issue == nil:
	case d.Pull.Is(forge.PullOpen) && d.card.Kind != Adopted && d.card.Build != nil && isWanted:
		stack.Tip = Tip{Pull: d.Pull.Number, Branch: d.card.Branch(), Head: d.card.Evidence.Head}
	case d.Pull.Is(forge.PullMerged) && d.card.Lane == Done:
		*stack = Stack{MergedAt: d.Pull.ClosedAt}
	case d.Pull.Is(forge.PullMerged) && d.card.Kind.HasPull():
		stack.Tip = stack.Below // It was merged into that branch.
	default:
		stack.Tip = Tip{}
	}
}
