package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/spec"
)

// An adopted card is someone else's pull request, and has its number. Facts.Issue is
// then that pull request's text, labels and conversation, and Facts.Pull the rest of it.

// Adoption is what a card remembers of the pull request that it has adopted.
type Adoption struct {
	Author forge.Login `json:"author"`
	// Branch is in another repository if the pull request is FromFork.
	Branch   string `json:"branch"`
	FromFork bool   `json:"from_fork,omitempty"`
	// Since is when it was first approved, by GitHub's clock.
	Since time.Time `json:"since,omitzero"`
	// WasApproved keeps adopt.bots from approving it again, which would undo a hand-back and renew its budgets.
	WasApproved bool `json:"was_approved,omitempty"`
	// Foreign is true once anyone untrusted has had a hand in its text or its code.
	Foreign bool `json:"foreign,omitempty"`
	// StrangerPushed is true once that may have been a push, by anyone but a bot that is adopted.
	StrangerPushed bool `json:"stranger_pushed,omitempty"`

	// Head is the last that GitHub showed, first at SeenAt.
	Head   job.SHA   `json:"head"`
	SeenAt time.Time `json:"seen_at"`
	// PushedBy is who pushed the head that the approval covers, if GitHub has said.
	PushedBy forge.Login `json:"pushed_by,omitempty"`
	// Contested is true from when a push overtakes a round until Drover has pushed.
	Contested bool `json:"contested,omitempty"`
	// YieldedAt is when Drover began to wait for the bot to move this head.
	YieldedAt time.Time `json:"yielded_at,omitzero"`
	// Referred are the comments that were left to the author, because Drover cannot push.
	Referred []job.CommentID `json:"referred,omitempty"`
}

// Branch is the branch of the card's pull request.
func (c Card) Branch() string {
	if c.Kind == Adopted {
		return c.Adoption.Branch
	}
	return c.Key.Branch()
}

// IsHandedBack reports whether Drover has left an adopted pull request to its author.
func (c Card) IsHandedBack() bool {
	return c.Kind == Adopted && c.Lane == Cancelled && c.Approval == nil
}

// isPull reports whether the card's number is that of a pull request.
func (s situation) isPull() bool { return s.Pull != nil && s.Pull.Number == s.card.Number }

// noun is what people call the thing that has the card's number.
func (s situation) noun() string {
	if s.card.Kind == Adopted {
		return "pull request"
	}
	return "issue"
}

// pullEntersBoard is entersBoard for a pull request. Teams label those for reasons of
// their own, so a label from before Drover was installed gets not even a comment.
func (s situation) pullEntersBoard() bool {
	isReady := func(request Request) bool { return request.Verb == VerbReady && request.MakesCard() }
	saysReady := func(comment forge.Comment) bool { return slices.ContainsFunc(s.commandsIn(comment), isReadyCommand) }
	labelled := s.Issue.Labels.Has(s.policy.Labels.Ready) && !s.readyLabelling().At.Before(s.Repo.Since)
	return labelled || s.policyAdopts() || slices.ContainsFunc(s.Requests, isReady) || slices.ContainsFunc(s.Issue.Comments, saysReady)
}

func isReadyCommand(command spec.Command) bool { return Verb(command.Verb) == VerbReady }

// commandsToAdopted drops the commands of a comment that was not meant for the card,
// because it was written while the pull request was its author's alone. Package oneoff hears those.
func (s situation) commandsToAdopted(comment forge.Comment, commands []spec.Command) []spec.Command {
	commands = slices.DeleteFunc(commands, func(command spec.Command) bool {
		return JudgedDiff(s.Issue.Comments, comment.ID, Verb(command.Verb)) != ""
	})
	approval := s.card.Approval
	wasApproved := approval != nil && !comment.At.Before(approval.At)
	wasLabelled := s.Issue.Labels.Has(s.policy.Labels.Ready) && !comment.At.Before(s.readyLabelling().At)
	if wasApproved || wasLabelled || slices.ContainsFunc(commands, isReadyCommand) {
		return commands
	}
	return slices.DeleteFunc(commands, func(command spec.Command) bool { return !s.policyAdopts() || !Verb(command.Verb).Stops() })
}

// observeAdoption comes before a result is taken in, while the job that a push may have overtaken is open.
func (d *decider) observeAdoption() {
	if d.card.Kind != Adopted {
		return
	}
	if d.card.Build == nil {
		d.card.AdoptAsGuest(*d.Pull)
	}
	adoption := &d.card.Adoption
	adoption.Author = d.Issue.Author
	adoption.Branch = d.Branch.Name
	adoption.FromFork = d.Pull.FromFork
	if d.Pull.Head != adoption.Head {
		adoption.Head = d.Pull.Head
		adoption.SeenAt = d.now
		adoption.YieldedAt = time.Time{}
		adoption.Contested = adoption.Contested || d.roundIsOvertaken()
	}
}

func (s situation) roundIsOvertaken() bool {
	open := s.Job
	return open != nil && open.Attempts > 0 && open.Order.Kind.Pushes() && !slices.Contains(open.Heads, s.Pull.Head)
}

// parse reads the card's text. A pull request's tells of a change and asks for none,
// so it has no criteria and no files. A bot's quotes other projects, whose numbers mean nothing here.
func (s situation) parse(body string) spec.Issue {
	if s.card.Kind != Adopted {
		return spec.Parse(body)
	}
	text := spec.Issue{Spec: spec.Visible(body)}
	if !s.Issue.Author.IsBot() {
		text.DependsOn = spec.Parse(body).DependsOn
	}
	return text
}

// asGuest adapts an order to someone else's pull request.
func (s situation) asGuest(order job.Order) job.Order {
	if s.card.Kind != Adopted {
		return order
	}
	adoption := s.card.Adoption
	order.Guest = &job.Guest{Author: string(adoption.Author), Foreign: adoption.Foreign}
	order.Guest.BotsUpdate = s.isAdoptedBot(adoption.Author) && !adoption.StrangerPushed
	if adoption.Foreign {
		order.MCP = nil
	}
	if adoption.FromFork {
		order.Branch = fmt.Sprint("proposed-", s.card.Number) // The fork's own name may be that of the base.
	}
	return order
}

// isChatter reports whether a remark on an adopted pull request asks nothing of Drover.
// A round still reads it as part of the thread.
func (a Adoption) isChatter(remark job.Remark) bool {
	return remark.Kind != job.NoteRemark && (remark.At.Before(a.Since) || isForBot(remark.Body, a.Author))
}

// handBack leaves the pull request as it is, to its author.
func (s situation) handBack() step {
	back := wait(Cancelled, "Nothing: the pull request is handed back to its author. The `%s` label has Drover take it on again.", s.policy.Labels.Ready)
	back.DropsScratch = s.card.Staged == nil // Otherwise a scratch ref holds a finished round.
	return back
}

// closedSentence is what a card says once someone has closed it.
func (s situation) closedSentence() string {
	switch successor := s.successor(); {
	case s.card.Kind == Adopted && s.Pull.Is(forge.PullMerged):
		return "Nothing: the pull request was merged while Drover did not have it."
	case successor != "":
		return fmt.Sprintf("Nothing: `%s` has replaced the pull request with %s.", s.Issue.Author, successor)
	}
	return fmt.Sprintf("Nothing: the %s was closed. Reopen it to carry on.", s.noun())
}
