package oneoff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// maxEarlier is how much of an earlier question or answer a prompt repeats.
const maxEarlier = 4000

// order has no commands and no servers, so nothing of the repository's is run for it.
func (d *decider) order(o OneOff) job.Order {
	kind := errands[o.Verb].kind
	order := job.Order{
		Kind: kind, Brief: job.Brief{Issue: d.Number}, Base: d.policy.Base, Tier: 1, RunsOn: d.policy.RunsOn,
		Thread: board.ThreadOf(d.conversation(), d.lookup, d.Card, kind),
		Topic:  &job.Topic{OneOff: string(o.Marker), IsPull: d.Topic.Change != nil, Earlier: d.earlier()},
	}
	if o.Text != "" {
		order.Feedback.Comments = []job.Comment{{ID: job.CommentID(o.Marker), Author: string(o.By), Body: spec.Visible(o.Text)}}
	}
	title := spec.VisibleLine(d.Topic.Title)
	text := spec.Visible(d.Topic.Text.Body)
	if d.trustsText() {
		order.Brief.Title = title
		order.Brief.Spec = text
	} else {
		order.Topic.Unvouched = title + "\n\n" + text
	}

	switch change := d.Topic.Change; {
	case change != nil:
		order.Head = change.Head
		order.Topic.MergedOnto = change.MergedOnto
		order.Topic.Foreign = d.strangerInCode() != ""
		if !board.IsDroversBranch(change.Base.Name) { // That may have a stranger's files, which must not pass for the base's.
			order.Base = change.Base.Name
			order.OtherBase = order.Base != cmp.Or(d.policy.Base, change.DefaultBranch)
		}
	case d.Card != nil && d.Card.Pull != 0 && !d.Card.Lane.Finished():
		// Whoever asks on a card's issue, or on its page, means the work so far.
		order.Head = d.Card.Evidence.Head
		order.Topic.Foreign = d.Card.Stranger != ""
	}
	if order.Head != "" && !order.ReadsThroughGit() {
		order.Branch = fmt.Sprint("proposed-", d.Number)
	}
	return order
}

// conversation has a pull request's reviews and open threads too, since a command is often about those.
func (d *decider) conversation() []forge.Comment {
	comments := slices.Clone(d.Topic.Comments)
	change := d.change()
	if change == nil {
		return comments
	}
	for _, review := range change.Reviews {
		comments = append(comments, forge.Comment{Writing: review})
	}
	for _, thread := range change.Threads {
		place := markdown.Code(placeOf(job.Finding{Path: thread.Path, Line: thread.Line}))
		for _, comment := range thread.Comments {
			comment.Body = "On " + place + ":\n\n" + comment.Body
			comments = append(comments, forge.Comment{Writing: comment.Writing})
		}
	}
	return comments
}

// fixOrder adds what a round needs. It also says who has had a hand in the work without being trusted, if anyone has.
func (d *decider) fixOrder(o OneOff) (order job.Order, stranger string) {
	order = d.order(o)
	stranger = d.strangerInCode()
	if stranger == "" && order.Topic.Unvouched != "" {
		stranger = "Not all of the pull request's text is by people with write access."
	}
	stranger = cmp.Or(stranger, board.StrangerInQuotes(order))

	order.Guest = &job.Guest{Author: string(d.Topic.Text.By), Foreign: stranger != ""}
	order.Untrusted = stranger != "" && !d.policy.Trust.AllCISecrets()
	order.Vouched = stranger == ""
	order.Commands = d.policy.Commands()
	order.Signoff = job.Signoff(d.policy.Commit.Signoff)
	order.Proof.Off = true // No merge rests on it.
	if stranger == "" {
		order.MCP = d.policy.MCPServers()
	}
	return order, stranger
}

// earlier has the reviews too, so that a fix can be about their findings.
func (d *decider) earlier() []job.Exchange {
	var exchanges []job.Exchange
	for _, o := range d.Thread.OneOffs {
		if o.Answer == "" {
			continue
		}
		question := o.Text
		if o.Verb == board.VerbReview {
			question = "Review the pull request. " + question
		}
		exchanges = append(exchanges, job.Exchange{Question: markdown.Cut(question, maxEarlier), Answer: markdown.Cut(o.Answer, maxEarlier)})
	}
	return exchanges
}
