package board

import (
	"regexp"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
)

// Dependabot and Renovate keep their branches up to date by force, until someone else
// pushes. After that they leave a branch alone, unless a person has them start over.
// Dependabot takes no command from an App.

// policyEvent stands for the labelling in an approval that comes from adopt.bots.
const policyEvent forge.EventID = "adopt.bots"

// IsByPolicy reports whether no person has approved. By is then the bot.
func (a *Approval) IsByPolicy() bool { return a != nil && a.Event == policyEvent }

// isAdoptedBot reports whether someone is the pull request's author, and a bot under adopt.bots.
func (s situation) isAdoptedBot(who forge.Login) bool {
	return s.isPull() && !s.Pull.FromFork && who.IsBot() && who.Is(s.Issue.Author) && s.policy.Adopt.Bot(string(who))
}

// editsByHabit reports whether a bot's edits of the pull request leave its approval standing.
// Its author rewrites it with each rebase, and some reviewing bots add a summary.
func (s situation) editsByHabit(who forge.Login) bool {
	return s.isAdoptedBot(who) || s.isPull() && who.IsBot() && s.policy.Trust.Reviewer(string(who))
}

// policyAdopts is false for good once a person has handed the pull request back.
func (s situation) policyAdopts() bool {
	return s.isAdoptedBot(s.Issue.Author) && s.card.Last.Withdrawn.At.IsZero()
}

// takeBotApproval lets the policy stand in for a person. It sets no label: one that the App
// sets can start a workflow, which then gets the secrets that GitHub withholds from the bot.
func (d *decider) takeBotApproval() {
	switch approval := d.card.Approval; {
	case approval.IsByPolicy() && !d.policyAdopts():
		d.withdraw("the pull request was handed back")
	case approval == nil && d.policyAdopts() && !d.card.Adoption.WasApproved:
		d.approveText(Approval{By: d.Issue.Author, Event: policyEvent, At: d.Issue.OpenedAt})
	}
	if d.card.Kind == Adopted && d.card.Approval != nil {
		d.card.Adoption.WasApproved = true
	}
}

// How long a bot gets to move its own branch. Both rebase for a conflict, though Renovate
// may run only every few hours. Dependabot does not for a branch that is merely behind.
const (
	// conflictPatience is how long a bot such as Dependabot gets to rebase a pull request that conflicts.
	//
	//drover:limit merging
	conflictPatience = 6 * time.Hour
	// behindPatience is how long such a bot gets to bring its pull request up to date.
	//
	//drover:limit merging
	behindPatience = 10 * time.Minute
)

// yieldToBot leaves a merge of the base to the bot, since any push of Drover's would end its upkeep of the branch.
func (s proposed) yieldToBot(wanted move) step {
	patience := behindPatience
	switch {
	case wanted.kind == job.Fix, !s.isAdoptedBot(s.card.Adoption.PushedBy), len(s.card.PendingFixes) > 0:
		return pass
	case wanted.kind == job.Resolve:
		patience = conflictPatience
	}
	if s.card.Adoption.YieldedAt.IsZero() {
		s.card.Adoption.YieldedAt = s.now
	}
	until := s.card.Adoption.YieldedAt.Add(patience)
	if !s.now.Before(until) {
		return pass
	}
	return wait(InReview, "Waiting until %s for `%s` to rebase its branch. After that, Drover will %s.", prose.ClockTime(until), s.Issue.Author, wanted.purpose).
		until(until).remembering(s.card)
}

// holdAbandoned is for an update that Renovate no longer wants. It closes such a pull
// request, but only marks the title of one that someone else has pushed to.
func holdAbandoned(s approved) step {
	if !s.Issue.Author.IsBot() || !strings.HasSuffix(s.Issue.Title, "- abandoned") {
		return pass
	}
	return waitForPerson(InReview, "Waiting for someone with write access to close the pull request, which `%s` has abandoned, or to take that word out of its title.", s.Issue.Author).
		stopping("the bot has abandoned the pull request")
}

var supersededBy = regexp.MustCompile(`^Superseded by (#\d+)`)

// successor is the pull request for a newer version, as Dependabot names it when it closes the old one.
func (s situation) successor() string {
	for _, comment := range s.Issue.Comments {
		if found := supersededBy.FindStringSubmatch(comment.Body); found != nil && s.isAdoptedBot(comment.By) {
			return found[1]
		}
	}
	return ""
}

// isForBot reports whether a comment is a command to the bot, such as "@dependabot rebase".
func isForBot(comment string, bot forge.Login) bool {
	name, isBot := strings.CutSuffix(strings.ToLower(string(bot)), "[bot]")
	return isBot && strings.HasPrefix(strings.ToLower(comment), "@"+name+" ")
}

// awaitsScreening reports whether merging a bot's unread work may hand it a secret.
// It is true until screenMerge has looked.
func (s proposed) awaitsScreening() bool {
	_, isKnown := s.Work[s.pull.Head]
	return s.approval.Covers.Unread && (!isKnown || s.isExposed())
}

func (s proposed) isExposed() bool {
	return len(s.change(s.pull.Head).Exposure(s.policy.Trust.CISecrets)) > 0
}

// screenMerge holds a bot's unread work before Drover merges or updates it. Until then
// only the bot has started workflows with it, and nobody need be asked.
func screenMerge(s proposed) step {
	if !s.approval.Covers.Unread || !s.isExposed() {
		return pass
	}
	s.card.Unseen = true
	s.card.Screened = ""
	return screenWork(s.approved)
}

// markRead records that a person has approved the diff.
func (c *Card) markRead() {
	if c.Approval != nil {
		approval := *c.Approval
		approval.Covers.Unread = false
		c.Approval = &approval
	}
}
