package board

import (
	"fmt"
	"strconv"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/rule"
)

// adoptPull takes a pull request from the card's branch that no build of
// Drover's led to as the card's own.
func (d *decider) adoptPull() {
	d.yieldToPush()
	isNew := d.Pull.Is(forge.PullOpen) && d.Pull.Number != d.was.Pull
	isBuilt := d.card.Build != nil || d.card.Staged != nil
	if !d.card.Kind.HasPull() || !isNew || isBuilt || !d.trustsPull() {
		return
	}
	d.stopJob("a pull request was opened from the card's branch")
	d.card.Adopt(*d.Pull)
	d.record(Event{Type: EventAdopted, Detail: "#" + strconv.Itoa(d.Pull.Number)})
	d.card.liftFailure()
}

// yieldToPush lets someone take held work over. A push takes write access, and CI has run it by now.
func (d *decider) yieldToPush() {
	staged := d.card.Staged
	switch head := d.Branch.Head; {
	case staged == nil || d.card.Held == nil || head == "" || head == staged.From:
	case head == d.card.Held.Commit:
		d.releaseWork()
	default:
		d.dropStaged()
	}
}

// abandon gives the card's pull request up, so that a new build opens another.
// A plan that is final stays as it is: made again, it would file its issues again.
func (d *decider) abandon() {
	if d.card.planIsFinal() {
		return
	}
	d.card.abandonPull()
	d.Pull = nil
}

func (c *Card) abandonPull() {
	c.Abandoned = max(c.Abandoned, c.Pull)
	c.Pull = 0
	c.Abandon()
}

// blockClosedPull takes a closed pull request as a person's no.
func blockClosedPull(s approved) step {
	if !s.Pull.Is(forge.PullClosed) {
		return pass
	}
	if reopening := s.reopenOrphan(); reopening.settles() {
		return reopening
	}
	return blocked(InReview, rule.Block{Class: rule.BlockClosed, Reason: "The pull request was closed without being merged."},
		"Waiting for someone with write access to reopen the pull request, or to comment `/drover retry` for a new one.").
		stopping("the pull request was closed")
}

// requireTrustedPull keeps a stranger from undoing that no: in a public repository
// anyone can propose a branch, and a triager can reopen a pull request.
func requireTrustedPull(s approved) step {
	if !s.Pull.Is(forge.PullOpen) || s.trustsPull() {
		return pass
	}
	reason := fmt.Sprintf("The pull request was opened by %s, who does not have write access.", s.Pull.OpenedBy)
	return blocked(InReview, rule.Block{Class: rule.BlockApproval, Reason: reason},
		"Waiting for someone with write access to close the pull request, then reopen it or comment `/drover retry`.").
		stopping("a stranger opened the pull request")
}

func (s situation) trustsPull() bool {
	return s.Pull.Ours && !s.Pull.Reopened || s.lookup.Trusts(s.Pull.OpenedBy)
}

// describePull keeps the title and the body true, even while a job runs. It never settles.
func describePull(s approved) step {
	if !s.Pull.Is(forge.PullOpen) || s.card.Build == nil {
		return pass
	}
	wording := landing.Wording{Body: s.pullBody(), Assignee: s.card.Approver()}
	state, next := landing.Describe(s.card.State, *s.Pull, wording, s.now)
	s.card.State = state
	return step{Step: next}.remembering(s.card)
}

// openPull proposes a delivered build, and waits until GitHub shows the pull request.
func openPull(s approved) step {
	switch {
	case s.card.Build == nil || s.Pull != nil:
		return pass
	case s.card.Pull != 0:
		return step{Step: landing.AwaitPull(s.card.State, s.was.Status.StalledAt, s.now), Lane: InReview}
	case s.Branch.Head == "" && s.now.After(s.card.Evidence.SeenAt.Add(landing.HeadLag)):
		s.card.abandonPull()
		block := rule.Block{Class: rule.BlockUnpublishable, Reason: "The card's branch was deleted before its pull request was opened."}
		return giveUp(block).remembering(s.card)
	case s.Branch.Head == "":
		return wait(InProgress, "Waiting for GitHub to show the card's branch.").until(s.card.Evidence.NextLook(s.now))
	}
	state, open := landing.Propose(s.card.State, s.pullBody(), s.Branch.Name, s.target().Name)
	s.card.State = state
	return wait(InProgress, "Waiting for GitHub to open the pull request.").writing(open).remembering(s.card)
}
