package board

import (
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// Commands take effect in the order of their times, however they came. Those of
// one pass are sorted. One that is heard after a later one is checked against
// the card's LastWords. In doubt, stopping wins.

// LastWords are the latest times that the card was started and stopped.
type LastWords struct {
	Approved  Moment `json:"approved,omitzero"`
	Withdrawn Moment `json:"withdrawn,omitzero"`
	Blocked   Moment `json:"blocked,omitzero"`
	Lifted    Moment `json:"lifted,omitzero"`
	// Offered is when the card's draft, deliverable, outline or diff was made.
	Offered Moment `json:"offered,omitzero"`
}

// enqueue keeps a trusted request until its turn among the comments.
func (d *decider) enqueue(command Request) {
	if !command.MadeAt.IsZero() {
		command.At = d.onGitHub(command.MadeAt)
	}
	d.commands = append(d.commands, command)
	slices.SortStableFunc(d.commands, func(a, b Request) int { return a.At.Compare(b.At) })
}

// obeyRequestsBefore obeys the requests that came before a comment's command.
func (d *decider) obeyRequestsBefore(commented Request) {
	for len(d.commands) > 0 {
		order := d.cautiously(d.commands[0]).At.Compare(commented.At)
		if order > 0 || order == 0 && commented.Verb.Stops() {
			return
		}
		d.obeyNextRequest()
	}
}

// obeyRequests obeys those that came after every comment.
func (d *decider) obeyRequests() {
	for len(d.commands) > 0 {
		d.obeyNextRequest()
	}
}

func (d *decider) obeyNextRequest() {
	command := d.cautiously(d.commands[0])
	d.commands = d.commands[1:]
	d.answer(command, d.obey(command))
}

// cautiously dates a stop as late as it may have been, and all else as early.
func (s situation) cautiously(command Request) Request {
	switch {
	case command.MadeAt.IsZero():
	case command.Verb.Stops():
		command.At = command.At.Add(s.doubt())
	default:
		command.At = command.At.Add(-s.doubt())
	}
	return command
}

// hearRemoval notes that someone has taken the approving label off, before any
// earlier command can put it back.
func (d *decider) hearRemoval() {
	if d.Issue == nil || d.Issue.Labels.Has(d.approvingLabel()) {
		return
	}
	removal := forge.LastLabelling(d.Issue.Unlabellings, d.approvingLabel())
	if !removal.Ours && removal.At.After(d.card.Last.Withdrawn.At) {
		d.card.Last.Withdrawn = d.momentOfLabel(removal)
	}
}

// overruled says why a command comes too late, if it does.
func (s situation) overruled(command Request) string {
	const when = "after this command was given, or too close to it to tell. "
	moment := s.momentOf(command)
	last := s.card.Last
	approves := command.Verb == VerbReady || command.Verb == VerbApprove && s.card.Kind == Epic
	switch {
	case approves && moment.compare(last.Withdrawn) <= 0:
		return "The approval was taken back " + when + "Give it again to start the card."
	case command.Verb == VerbRetry && s.blockOutlasts(moment):
		return "The card was blocked " + when + "Give it again to lift the block."
	case command.Verb == VerbBacklog && moment.compare(last.Approved) < 0:
		return "The issue was approved after this command was given. Give it again to take that back."
	case command.Verb == VerbCancel && command.Via != "" && moment.compare(last.Approved) < 0:
		return "The issue was approved after this command was given. Give it again to cancel the card."
	case command.Verb == VerbBlock && moment.compare(last.Lifted) < 0:
		return "The card was told to carry on after this command was given. Give it again to block the card."
	case (command.Verb == VerbApprove || command.Verb == VerbReject) && s.offerCameAfter(moment):
		return "What the card has put forward is newer than this command. Read it, then give the command again."
	}
	return ""
}

// blockOutlasts reports whether the card is held by a word that may be later than this one.
func (s situation) blockOutlasts(moment Moment) bool {
	if !s.card.StickyBlock.IsHold() {
		return false
	}
	blocked := s.card.Last.Blocked
	if blocked.At.IsZero() {
		blocked.At = s.card.StickyBlock.At // It was stored before LastWords were.
	}
	return moment.compare(blocked) <= 0
}

// withdrawalOutlasts reports whether a command has taken back a labelling that is only now heard of.
func (s situation) withdrawalOutlasts(labelling forge.Labelling) bool {
	withdrawn := s.card.Last.Withdrawn
	if withdrawn.Label || labelling.At.After(withdrawn.At) {
		return false
	}
	// A label that is there after the App has obeyed and taken it off was put on since.
	removal := forge.LastLabelling(s.Issue.Unlabellings, s.approvingLabel())
	obeyedAt := s.onGitHub(withdrawn.HeardAt).Add(-s.doubt())
	return !removal.Ours || removal.At.Before(obeyedAt)
}

// dateOffer notes when a job's result was put before people.
func (d *decider) dateOffer() {
	if d.hasNewOffer() {
		d.card.Last.Offered = Moment{At: d.onGitHub(d.now).Add(-d.doubt()), HeardAt: d.now}
	}
}

// hasNewOffer reports whether this pass has taken one from a job, so that nobody has seen it.
func (s situation) hasNewOffer() bool {
	byPerson := s.card.Deliverable != nil && s.card.Deliverable.By != ""
	offered := s.card.offered()
	return offered != "" && offered != s.was.offered() && !byPerson
}

func (s situation) offerCameAfter(moment Moment) bool {
	return s.hasNewOffer() || s.card.offered() != "" && moment.compare(s.card.Last.Offered) < 0
}

// holdNow dates a block that Drover itself asks for, so that no command given so far lifts it.
func (d *decider) holdNow(block rule.Block) {
	d.card.stick(block)
	d.card.Last.Blocked = Moment{At: d.onGitHub(d.now).Add(d.doubt()), HeardAt: d.now}
}
