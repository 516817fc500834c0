package board

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
	"github.com/drover/drover/app/train"
)

// Decision is all that follows from one look at a card.
type Decision struct {
	// Missing, if it has any facts, is all that counts: read them, and decide again.
	Missing MissingFacts
	// Card has no Lane when the issue is not a card, and then nothing else is set.
	Card   Card
	Events []Event
	// Handled are the requests that have now been dealt with.
	Handled []RequestKey
	// Answers are for those of them that were commands, and were not simply obeyed.
	Answers map[RequestKey]string
	// Retire is the open job that is over: stopped, or taken in if it has reported.
	Retire job.ID
	// RetireFrom is the state in which it was read. A claim or a report since then
	// is not on the card's account, so the decision must not be committed.
	RetireFrom JobState
	// Queue is the job to queue once Retire is out of the way.
	Queue *Job
	// Steered is the open job with the notes that have been added to its order.
	Steered *Job
	// Line is the one in which the card stands, as it was read. If the card is
	// joining it and it has changed since, the decision must not be committed.
	Line train.Line
	// Nudges are for other cards, and are committed with this one.
	Nudges []Nudge
	// Chores are to be filed with this commit, each unless one of its kind is under way.
	Chores []NewIssue
	// Writes are the difference between GitHub and the card, most urgent first.
	Writes []forge.Write
	// Again is when to look again even if nothing is heard. Zero is never.
	Again time.Time
}

// Decide works out what becomes of a card. For an issue that has no card yet,
// pass a Card with only its Key.
//
// It takes in the news, asks the rules what they want and does that, and then
// shows the outcome on GitHub.
func Decide(card Card, facts Facts, policy policy.Policy, now time.Time) Decision {
	d := &decider{situation: situation{
		Facts: facts, policy: policy, now: now, was: card, card: card.clone(), lookup: newLookup(facts, policy),
	}}
	if card.Lane == "" && !d.entersBoard() {
		return Decision{Card: card, Missing: d.lookup.missing()}
	}
	if d.readIsStale() {
		return Decision{Card: card, Again: now.Add(time.Second)}
	}
	d.takeNews()
	if !d.lookup.isMissingFacts() {
		d.followRules()
	}
	if d.lookup.isMissingFacts() {
		return Decision{Card: card, Missing: d.lookup.missing()}
	}
	d.recallChildren()
	d.noteTip()
	d.show()
	d.decision.Card = d.card
	return d.decision
}

// situation is all that a rule can see. A rule gets a copy, so what it sets on the card
// counts only if its step is remembering that card. The lookup alone is shared: it
// collects the missing facts of the whole decision.
type situation struct {
	Facts
	policy policy.Policy
	now    time.Time
	lookup *lookup

	// was is the card as it is stored, and card what has become of it so far.
	was, card Card
	// text is the approved text, parsed. It is zero until the news has shown an approval.
	text spec.Issue
	// unclear says why the labels leave a choice in doubt, if they do.
	unclear string
}

// decider is a decision in the making. Only its methods change the card.
type decider struct {
	situation
	decision Decision
	// commands are the trusted requests that have yet to be obeyed, oldest first.
	commands []Request
	// settled is the step that has ended the rules.
	settled step
}

// show completes the card's status and history, and writes what GitHub lacks of them.
func (d *decider) show() {
	d.card.Status.Advice = slices.Concat(d.card.Status.Advice, d.textAdvice(), d.threadAdvice(), d.card.Notes, d.refusalNotes())
	d.showFailedDraft()
	d.recordChanges()
	if d.Issue == nil {
		return
	}
	d.showText()
	d.stamp()
	d.alertApprover()
	d.sendPendingWrites()
	d.display()
}

func (d *decider) write(w forge.Write) { d.decision.Writes = append(d.decision.Writes, w) }

func (d *decider) lookAgain(at time.Time) { d.decision.Again = rule.Sooner(d.decision.Again, at) }
