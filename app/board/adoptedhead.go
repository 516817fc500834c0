package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// The approval of a pull request covers the head that was there when it was given,
// and follows the branch from there for as long as only trusted people push.

// Coverage is the code that the approval of an adopted pull request stands for.
type Coverage struct {
	// Head is the newest commit that it has been found to cover.
	Head job.SHA `json:"head,omitempty"`
	// Base is the branch that the pull request was into at first.
	Base string `json:"base,omitempty"`
	// Unread is true when Head has an adopted bot's work that no person has approved.
	Unread bool `json:"unread,omitempty"`
}

// recordPatience is how long GitHub gets to list a push that the pull request shows.
const recordPatience = 5 * time.Minute

// reviewAdopted voids the approval of a pull request that has become another than was approved.
func (d *decider) reviewAdopted() {
	if d.card.Kind != Adopted || !d.isApproved() {
		return
	}
	approval := *d.card.Approval
	d.card.Approval = &approval
	if d.card.Adoption.Since.IsZero() {
		d.card.Adoption.Since = approval.At
	}
	if approval.Covers.Base == "" {
		approval.Covers.Base = d.Pull.Base
	}
	approval.Void = d.voidingChange()
	if approval.Void == "" && approval.Covers.Head != d.Pull.Head {
		approval.Void = d.followPushes(&approval)
	}
	d.noteForeign()
}

// voidingChange tells of what voids the approval, besides a push or an edit.
func (s situation) voidingChange() string {
	approval := s.card.Approval
	_, wasStacked := IssueOfBranch(approval.Covers.Base)
	wasReopened := s.Pull.Reopened && !s.Pull.ReopenedAt.Before(approval.At)
	switch {
	case wasReopened && !s.mayShape(s.Pull.OpenedBy):
		return fmt.Sprintf("The pull request was reopened by %s, who does not have write access, after it was approved.", s.Pull.OpenedBy)
	case s.Pull.Base == approval.Covers.Base:
	case wasStacked: // Drover moves it also when that card's work is given up.
		return fmt.Sprintf("The pull request was into `%s` when it was approved, and may now bring that branch's work along.", approval.Covers.Base)
	case !s.mayShape(s.Issue.Author):
		return fmt.Sprintf("The pull request was into `%s` when it was approved, and its author does not have write access.", approval.Covers.Base)
	}
	return ""
}

// mayShape reports whether someone can change the pull request and leave its approval standing.
func (s situation) mayShape(who forge.Login) bool { return s.isAdoptedBot(who) || s.lookup.Trusts(who) }

// keepsApproval reports whether the approval follows a push. A fork's owner can have any
// bot push there, such as github-actions with a workflow of their own, so only people count.
func (s situation) keepsApproval(push forge.Push) bool {
	if s.Pull.FromFork {
		return push.By.IsPerson() && s.lookup.Trusts(push.By)
	}
	return push.Ours || s.mayShape(push.By)
}

// followPushes extends the approval to the head, or says why that voids it. It does
// neither while GitHub has yet to list the push.
func (d *decider) followPushes(approval *Approval) (void string) {
	head := d.Pull.Head
	since := approval.At // GitHub's times are whole seconds, so a push in that second counts as later.
	// A push that GitHub shows only after the covered head was not seen, whatever its time.
	if approval.IsByPolicy() || approval.Covers.Head != "" {
		since = time.Time{}
	}
	pushes, complete := d.pushes().Leading(head, approval.Covers.Head, since)
	complete = complete || len(d.pushes()) == 0 && d.wasSeenBefore(*approval)
	at := slices.IndexFunc(pushes, func(push forge.Push) bool { return !d.keepsApproval(push) })
	switch {
	case d.lookup.isMissingFacts():
	case at >= 0:
		d.noteForeignPush(pushes[at])
		return fmt.Sprintf("%s was pushed by %s, who is not trusted to change what was approved.", pushes[at].After.Short(), pushes[at].By)
	case complete:
		d.takePushes(approval, pushes)
	case !d.now.Before(d.card.Adoption.SeenAt.Add(recordPatience)):
		d.card.Adoption.StrangerPushed = true
		d.becomeForeign("GitHub does not show who has pushed to the pull request.")
		return fmt.Sprintf("GitHub does not show who pushed %s, or when.", head.Short())
	}
	return ""
}

// wasSeenBefore reports whether the card itself had seen the head before a person approved.
// That is the only proof for a branch whose pushes GitHub does not show, as in a private fork.
func (s situation) wasSeenBefore(approval Approval) bool {
	seenAt := s.onGitHub(s.card.Adoption.SeenAt).Add(s.doubt())
	return !approval.IsByPolicy() && seenAt.Before(approval.At)
}

// takePushes is for those that the approval covers.
func (d *decider) takePushes(approval *Approval, pushes forge.Pushes) {
	if slices.ContainsFunc(pushes, func(push forge.Push) bool { return d.isAdoptedBot(push.By) }) {
		approval.Covers.Unread = true
		d.card.Unseen = false // What was held is no longer the head.
	}
	if approval.Covers.Head != "" && slices.ContainsFunc(pushes, func(push forge.Push) bool { return !push.Ours }) {
		d.yieldToAuthor(pushes)
	}
	approval.Covers.Head = d.Pull.Head

	all, _ := d.pushes().Leading(d.Pull.Head, "", time.Time{})
	d.card.Adoption.PushedBy = ""
	if len(all) > 0 {
		d.card.Adoption.PushedBy = all[0].By
		d.card.Adoption.Contested = d.card.Adoption.Contested && !all[0].Ours
	}
	for _, push := range all {
		if !d.card.Adoption.StrangerPushed && !d.keepsApproval(push) {
			d.noteForeignPush(push)
		}
	}
}

// yieldToAuthor takes in that someone else has moved the branch. What failed on the old
// head says nothing of the new one, and a round on the old one could not be pushed.
func (d *decider) yieldToAuthor(pushes forge.Pushes) {
	d.card.liftFailure()
	if d.roundIsOvertaken() {
		d.stopJob("someone else has pushed to the branch")
	}
	for _, push := range pushes {
		if round := d.card.Build.Round; push.Forced && round != nil && push.Before == round.Head {
			d.card.note(fmt.Sprintf("A force push by `%s` replaced Drover's commit %s, which GitHub still shows by that name.", push.By, round.Head.Short()))
		}
	}
}

// noteForeign looks at who is behind the pull request. Its pushers are looked at as they push.
func (d *decider) noteForeign() {
	switch author := d.Issue.Author; {
	case d.card.Adoption.Foreign:
	case d.isAdoptedBot(author):
		d.becomeForeign(fmt.Sprintf("The pull request is by `%s`, and brings in other projects' code.", author))
	case d.Pull.FromFork:
		d.becomeForeign("The pull request comes from a fork.")
	default:
		if stranger := d.strangerInIssue(); stranger != "" {
			d.becomeForeign(stranger)
		}
	}
}

func (d *decider) noteForeignPush(push forge.Push) {
	d.card.Adoption.StrangerPushed = true
	d.becomeForeign(fmt.Sprintf("%s, who does not have write access, has pushed to the pull request.", push.By))
}

func (d *decider) becomeForeign(why string) {
	d.card.Adoption.Foreign = true
	if d.card.Stranger == "" {
		d.card.Stranger = why
	}
}

// pushes are the recent ones to the pull request's branch.
func (s situation) pushes() forge.Pushes { return rule.Known(s.Pushes, &s.lookup.missingPushes) }

// awaitPusher starts nothing on a head that the approval is not known to cover.
func awaitPusher(s approved) step {
	if s.approval.Covers.Head == s.Pull.Head {
		return pass
	}
	return wait(InReview, "Waiting for GitHub to show who pushed %s.", s.Pull.Head.Short()).until(s.card.Evidence.NextLook(s.now))
}
