package oneoff

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// kindOf has the job for each one-off command.
var kindOf = map[board.Verb]job.Kind{board.VerbAsk: job.Ask}

// maxEarlier is how much of an earlier question or answer a prompt repeats.
const maxEarlier = 4000

// order has no commands and no servers, so nothing of the repository's is run for it.
func (d *decider) order(o OneOff) job.Order {
	order := job.Order{
		Kind: kindOf[o.Verb], Brief: job.Brief{Issue: d.Number}, Base: d.policy.Base, Tier: 1, RunsOn: d.policy.RunsOn,
		Thread:   board.ThreadOf(d.Topic.Comments, d.lookup, d.Card, kindOf[o.Verb]),
		Feedback: job.Feedback{Comments: []job.Comment{{ID: job.CommentID(o.Marker), Author: string(o.By), Body: spec.Visible(o.Text)}}},
		Topic:    &job.Topic{IsPull: d.Topic.Change != nil, Earlier: d.earlier()},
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
		order.Base = change.Base
		order.Head = change.Head
		order.Topic.MergedOnto = change.MergedOnto
		order.Topic.Foreign = change.FromFork || !d.Topic.Text.Ours && !d.lookup.Trusts(d.Topic.Text.By)
	case d.Card != nil && d.Card.Pull != 0 && !d.Card.Lane.Finished():
		// Whoever asks on a card's issue, or on its page, means the work so far.
		order.Head = d.Card.Evidence.Head
	}
	if order.Head != "" && !order.Topic.Foreign {
		order.Branch = fmt.Sprint("proposed-", d.Number)
	}
	return order
}

// trustsText is false for Drover's own text too, since a coder has written most of that.
func (d *decider) trustsText() bool {
	return !d.Topic.EditsHidden && d.lookup.TrustsText(d.Topic.Text) && !slices.ContainsFunc(d.Topic.Edits, d.isStrangers)
}

func (d *decider) isStrangers(edit forge.Act) bool { return !edit.Ours && !d.lookup.Trusts(edit.By) }

// changedSince refuses a text that whoever asked cannot have seen, unless a trusted person changed it.
func (d *decider) changedSince(asked time.Time) (problem string) {
	for _, edit := range d.Topic.Edits {
		if !edit.At.Before(asked.Truncate(time.Second)) && d.isStrangers(edit) {
			return fmt.Sprintf("%s, who does not have write access, has edited the text since you asked, so read it first", edit.By)
		}
	}
	return ""
}

func (d *decider) earlier() []job.Exchange {
	var exchanges []job.Exchange
	for _, o := range d.Thread.OneOffs {
		if o.Answer != "" {
			exchanges = append(exchanges, job.Exchange{Question: markdown.Cut(o.Text, maxEarlier), Answer: markdown.Cut(o.Answer, maxEarlier)})
		}
	}
	return exchanges
}
