package board

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// Trigger says what in the policy has had an issue filed: a routine, or a red base.
// Only a filing gives a card one. It is stored as JSON.
type Trigger struct {
	Routine string `json:"routine,omitempty"`
	// After is the issue of the routine's last run, which has to be closed.
	After int `json:"after,omitempty"`

	// Base is the branch that the card is to mend.
	Base  string  `json:"base,omitempty"`
	Spell SpellID `json:"spell,omitempty"`
	// Occasion names the failure in words that a restored store comes to again, which then finds the issue that it has forgotten.
	Occasion string `json:"occasion,omitempty"`
}

// IsZero reports whether a person or a token has asked for the issue.
func (t Trigger) IsZero() bool { return t == Trigger{} }

// SpellID tells one time in which a base is red from the next.
type SpellID int64

// RedBase is what cards are told of a base whose checks fail. It is stored as JSON.
type RedBase struct {
	// Spell is zero until a rerun has confirmed the failure.
	Spell SpellID `json:"spell,omitempty"`
	// Card is the issue that is to mend it, once there is one.
	Card int `json:"card,omitempty"`
	// NextAction is that of each pull request which waits for it.
	NextAction string `json:"next_action,omitempty"`
	// Person is true when nothing will mend it unless a person acts.
	Person bool `json:"person,omitempty"`
}

// Triggered is what a card remembers if the policy has had it filed.
type Triggered struct {
	Trigger Trigger `json:"trigger,omitzero"`
	// Needless says why the card is done without a merge, if it is.
	Needless string `json:"needless,omitempty"`
}

// WithUntrustedText marks a new issue's body as holding words that anyone may have written.
func WithUntrustedText(body string) string { return untrustedOrigin.Mark(body) }

// takeNothingToDo finishes a routine's run whose coder has changed nothing. It mentions nobody.
func (d *decider) takeNothingToDo(failure job.Failure) {
	d.card.Needless = "Nothing: this run of the routine found nothing to change."
	var body prose.Page
	body.Paragraph("This run found nothing to change, so there is no pull request.")
	body.Add(markdown.Paragraphs(failure.Words))
	d.offer("unchanged", body)
}

// takeMendedBase finishes the card of a base that is no longer red, and closes its pull request. The branch stays.
func (d *decider) takeMendedBase() {
	trigger := d.card.Trigger
	if trigger.Base == "" || d.RedBases[trigger.Base].Spell == trigger.Spell {
		return
	}
	isCancelled := slices.Contains(d.card.pendingWrites(), forge.Write(forge.CloseIssue{NotPlanned: true}))
	if d.Issue == nil || !d.Issue.Open || isCancelled || d.isDone() {
		return
	}
	d.card.Needless = fmt.Sprintf("Nothing: %s no longer has a failing check that the policy wants mended.", prose.Quoted([]string{trigger.Base}))
	if d.Pull.Is(forge.PullOpen) {
		d.queueWrite(forge.ClosePull{Number: d.Pull.Number})
	}
}

// mendsBase reports whether the card is the one that its red base waits for.
func (s situation) mendsBase() bool {
	return s.card.Trigger.Base != "" && s.card.Trigger.Base == s.Base.Name
}

// redBaseWait is the step of a pull request that its red base holds back. It is zero if there is no such wait.
func (s situation) redBaseWait() rule.Step {
	switch red := s.RedBases[s.Base.Name]; {
	case red.NextAction == "", s.mendsBase(), s.card.Stack.On != 0:
		return rule.Step{}
	case red.Person:
		return rule.WaitForPerson("%s", red.NextAction)
	default:
		return rule.Wait("%s", red.NextAction)
	}
}

// tellOfRedBase points to the card that a pull request waits for. A person who is to merge it is only warned.
func (s proposed) tellOfRedBase(next rule.Step) (Card, rule.Step) {
	card := s.card
	wait := s.redBaseWait()
	if !wait.Settles() || next.Say != wait.Say && !next.Person {
		return card, next
	}
	card.Status.BaseCard = s.RedBases[s.Base.Name].Card
	if next.Say != wait.Say {
		next.Advice = append(next.Advice, fmt.Sprintf("Checks fail on %s, so a merge had better wait.", prose.Quoted([]string{s.Base.Name})))
	}
	return card, next
}
