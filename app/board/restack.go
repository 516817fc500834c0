package board

import (
	"cmp"
	"fmt"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// followStack keeps the card's branch on top of the card below it, and moves it to the base
// once that is merged. The pull request moves first, because only a push starts CI for its new base.
func followStack(s approved) step {
	if held := s.awaitCardBelow(); held.settles() {
		return held
	}
	stack := s.card.Stack
	if s.Branch.Head == "" || s.startingOver() {
		return pass
	}
	if moving := s.retarget(); moving.settles() {
		return moving
	}
	headIsKnown := s.card.Evidence.Head == s.Branch.Head && (s.Pull == nil || s.Pull.Head == s.Branch.Head)
	switch {
	case !stack.isBehind(), !headIsKnown && s.card.Build != nil:
		return pass
	case stack.Conflicts:
		return run(s.order(job.Resolve))
	}
	return run(s.order(job.Restack))
}

// awaitCardBelow holds a stacked card while the one below it has no open pull request.
func (s situation) awaitCardBelow() step {
	if s.card.Stack.On == 0 {
		return pass
	}
	otherwise := fmt.Sprintf("remove the dependency and comment `/drover retry fresh`, which builds this card on `%s`", s.Base.Name)
	below := s.blockerNumbered(s.card.Stack.On)
	// To follow it would bring the other base's commits along.
	if below.Card != nil && below.Card.ChosenBase != s.card.ChosenBase {
		block := rule.Block{Class: rule.BlockDependency, Reason: fmt.Sprintf("The card is stacked on #%d, which now has another base.", s.card.Stack.On)}
		return blocked(s.restingLane(), block, "Waiting for someone with write access to put the labels back, or to comment `/drover retry fresh`, which builds this card on `%s`.", s.Base.Name)
	}
	return s.awaitOpenPullOf(below, otherwise)
}

// awaitOpenPullOf says what has become of a card whose branch others count on.
func (s situation) awaitOpenPullOf(below Blocker, otherwise string) step {
	lane := s.restingLane()
	closed := func(what string) step {
		block := rule.Block{Class: rule.BlockDependency, Reason: fmt.Sprintf("The card is stacked on #%d, %s.", below.Ref.Number, what)}
		return blocked(lane, block, "Waiting for someone with write access to reopen that, or to %s.", otherwise)
	}
	switch card := below.Card; {
	case card == nil:
		return closed("which is no longer a card")
	case card.Lane == Cancelled:
		return closed("which was closed without being merged")
	case card.Status.Block != nil && card.Status.Block.Class == rule.BlockClosed:
		return closed("whose pull request was closed without being merged")
	case below.State != BlockerOpen, card.Stack.Tip.Head == "":
		below.State = BlockerOpen // Its own card has yet to say whether it was merged.
		return s.waitOn(lane, []Blocker{below})
	}
	return pass
}

// awaitMergeOfStack is for a stacked pull request that nothing else holds.
func (s situation) awaitMergeOfStack() step {
	next := wait(InReview, "Waiting for the card below to be done: the pull request is stacked on #%d, and can be reviewed now.", s.card.Stack.On)
	next.Waiting = true
	return next
}

// retarget leaves alone a base that a person has given the pull request.
func (s situation) retarget() step {
	stack := s.card.Stack
	target := s.target().Name
	if !s.Pull.Is(forge.PullOpen) || s.Pull.Base == target {
		return pass
	}
	_, intoCard := IssueOfBranch(s.Pull.Base)
	wasStacked := stack.isBehind() && (intoCard || s.Pull.Base == s.Base.Name)
	switch {
	case !wasStacked:
		return pass
	case stack.Refusal != "":
		return waitForPerson(InReview, "Waiting for someone with write access to change the pull request's base to `%s`. %s", target, stack.Refusal)
	}
	return wait(InReview, "Waiting for GitHub to change the pull request's base to `%s`.", target).writing(forge.Retarget{Number: s.Pull.Number, Base: target})
}

// reopenOrphan undoes what GitHub does when someone deletes the branch that a pull request is stacked on.
func (s situation) reopenOrphan() step {
	_, intoCard := IssueOfBranch(s.Pull.Base)
	if !s.Pull.Orphaned || !intoCard || s.Branch.Head == "" || s.card.Stack.Refusal != "" || !s.trustsPull() {
		return pass
	}
	if held := s.awaitCardBelow(); held.settles() {
		return held
	}
	write := forge.ReopenPull{Number: s.Pull.Number, Deleted: s.Pull.Base, Base: s.target()}
	return wait(InReview, "Waiting for GitHub to reopen the pull request, which it closed along with `%s`.", s.Pull.Base).writing(write)
}

// awaitMergeBelow is for a pull request that someone has merged into another card's branch.
// Its work reaches the base only with that card.
func (s situation) awaitMergeBelow() step {
	if !s.Pull.Is(forge.PullMerged) || s.card.Lane == Done || !s.Issue.Open {
		return pass
	}
	number, intoCard := IssueOfBranch(s.Pull.Base)
	if !intoCard {
		return pass
	}
	below := s.blockerAmong(s.blockersNamedIn(spec.Issue{DependsOn: []spec.Dependency{{Number: number}}}), number)
	if below.Card == nil {
		return pass
	}
	s.card.WaitsFor = []Key{below.Key}
	mergedInto := cmp.Or(s.card.Stack.Below.Pull, below.Card.Pull)
	s.card.Stack.Below = Tip{Pull: mergedInto}
	stranded := func(why string) step {
		reason := fmt.Sprintf("The pull request was merged into `%s`, %s, so its change has not reached `%s`.", s.Pull.Base, why, s.Base.Name)
		return blocked(InReview, rule.Block{Class: rule.BlockDependency, Reason: reason}, "Waiting for someone with write access to carry the change over, and then to close the issue.")
	}
	next := s.awaitOpenPullOf(below, "close this issue")
	switch {
	case below.Card.Abandoned != 0 && below.Card.Abandoned >= mergedInto:
		next = stranded("whose own pull request was given up")
	case below.Card.Lane == Done && s.Pull.ClosedAt.After(below.Card.Stack.MergedAt):
		next = stranded(fmt.Sprintf("after #%d was merged", number))
	case below.Card.Lane == Done:
		return pass
	case !next.settles():
		s.card.Stack.Below = below.Card.Stack.Tip
		next = wait(InReview, "Waiting for #%d, into whose branch the pull request was merged, to be done.", number)
		next.Waiting = true
	}
	return next.stopping("the pull request was merged").remembering(s.card)
}

// heir takes over the pull requests into the card's branch, which GitHub would close along
// with that. It is empty if there can be none, which saves a call.
func (s situation) heir() string {
	if !s.HasStacked && !s.stacksEarly() {
		return ""
	}
	if !s.Pull.Is(forge.PullMerged) {
		return s.Base.Name
	}
	if _, intoCard := IssueOfBranch(s.Pull.Base); intoCard {
		return s.Base.Name
	}
	return s.Pull.Base
}

// describeStack tells reviewers why the pull request is not into the base.
func (s situation) describeStack(body *prose.Page) {
	switch stack := s.card.Stack; {
	case stack.On == 0:
	case stack.Below.Pull == 0:
		body.Paragraph("**Stacked on the work for issue #%d,** which has no open pull request. Do not merge this yet.", stack.On)
	default:
		body.Paragraph("**Stacked on #%d.** Review this now, but merge that first. Drover then moves this pull request to %s.",
			stack.Below.Pull, markdown.Code(s.Base.Name))
	}
}

// landingPolicy squashes a branch that was ever stacked, where the policy would rebase it.
// A rebase replays the other card's commits, and leaves out the merge that replaced them.
func (s situation) landingPolicy() policy.Policy {
	rules := s.policy
	if s.card.Stack.Moved && rules.Merge.Method == policy.Rebase {
		rules.Merge.Method = policy.Squash
	}
	return rules
}
