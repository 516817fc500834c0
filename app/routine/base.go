package routine

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// maxTries is how many cards Drover approves for one red base. If their merges leave it red, each further card waits for a person's approval.
//
//drover:limit routines
const maxTries = 2

// lag is how long GitHub gets to show a rerun or a merge, and another App to try again by itself.
const lag = 2 * time.Minute

// Base is what Drover remembers of a branch whose checks it watches. It is stored as JSON.
type Base struct {
	Branch string  `json:"branch"`
	Head   job.SHA `json:"head"`
	// HeadAt is when that was first seen.
	HeadAt time.Time `json:"head_at"`
	Rerun  Rerun     `json:"rerun,omitzero"`
	Doubt  Doubt     `json:"doubt,omitzero"`
	// Spell is nil unless the branch has stayed red.
	Spell *Spell `json:"spell,omitempty"`
	// Tries counts the cards since the last head that was green for good.
	Tries int `json:"tries,omitempty"`
	// Red is what cards are told. It is zero while merges may go on.
	Red board.RedBase `json:"red,omitzero"`
}

// Spell is a time in which a base is red.
type Spell struct {
	ID board.SpellID `json:"id"`
	// Failures have yet to pass. FailedOn is the last head on which one has failed.
	Failures Failures `json:"failures"`
	FailedOn job.SHA  `json:"failed_on"`
	// Filing names its latest card, which was filed for Commit.
	Filing string  `json:"filing,omitempty"`
	Commit job.SHA `json:"commit,omitempty"`
	// MergedAt is when that card was first seen to be done.
	MergedAt time.Time `json:"merged_at,omitzero"`
}

// Look is all that one pass has read about a base.
type Look struct {
	Branch forge.Branch
	// Card is that of the base's spell. It is zero if there is none.
	Card   board.FiledChore
	Policy policy.Policy
	Paused bool
	Now    time.Time
}

// Step is all that follows from one look at a base.
type Step struct {
	Base Base
	// Reruns are to be sent once Base is stored.
	Reruns []forge.Rerun
	// Failed is set when a card is to be filed for these checks, with Base.Filing.
	Failed forge.Checks
	// Busy is true while checks are running or merges wait, so that news is worth frequent looks.
	Busy bool
	// Again is when to look again even if nothing is heard. Zero is never.
	Again time.Time
}

// Watch works out what becomes of a base. For one that is new, pass the zero Base.
func Watch(base Base, look Look) Step {
	w := watcher{Step: Step{Base: base}, Look: look, checks: counted(look.Branch.Head.Checks, look.Policy)}
	w.observeHead()
	staysRed := w.rerun()
	w.followSpell(staysRed)
	if staysRed && w.needsCard() {
		w.file()
	}
	w.Base.Red = w.hold()
	w.Busy = w.Base.Red.NextAction != "" || len(w.checks.In(forge.CheckPending)) > 0
	return w.Step
}

// watcher is a step in the making.
type watcher struct {
	Step
	Look
	// checks are those on the head that count.
	checks forge.Checks
	// awaitsRerun is true while a failure may yet turn out to be a flake.
	awaitsRerun bool
}

// isBefore reports whether a time is still to come, and if so asks for a look then.
func (w *watcher) isBefore(at time.Time) bool {
	if !w.Now.Before(at) {
		return false
	}
	w.Again = rule.Sooner(w.Again, at)
	return true
}

func (w *watcher) observeHead() {
	w.Base.Branch = w.Branch.Name
	if w.Base.Head == w.Branch.Head.SHA {
		return
	}
	// A late check can make a head red that has just ended a spell. That must not renew the budget.
	if w.Base.Red.NextAction == "" {
		w.Base.Tries = 0
	}
	w.Base.Head = w.Branch.Head.SHA
	w.Base.HeadAt = w.Now
	w.Base.Rerun = Rerun{}
}

// followSpell begins a spell, and ends it once all that has failed has passed, and nothing else may yet fail.
func (w *watcher) followSpell(staysRed bool) {
	if w.Base.Spell == nil && !staysRed {
		return
	}
	spell := Spell{ID: board.SpellID(w.Now.UnixMilli())}
	if w.Base.Spell != nil {
		spell = *w.Base.Spell
	}
	if w.Card.Lane == board.Done && spell.MergedAt.IsZero() {
		spell.MergedAt = w.Now
	}
	failed := w.checks.In(forge.CheckFailed)
	if len(failed) > 0 {
		spell.FailedOn = w.Base.Head
	}
	failures := spell.Failures.withoutIgnored(w.Policy)
	left := failures.withoutMended(w.checks).with(failed)
	isRunning := len(w.checks.In(forge.CheckPending)) > 0
	switch {
	case len(left) > 0:
		spell.Failures = left
	case len(failures) == 0 || !isRunning || !w.isBefore(w.Base.HeadAt.Add(w.Policy.Timeouts.CI)):
		w.Base.Spell = nil
		return
	}
	w.Base.Spell = &spell
}

// needsCard is false once a person has closed the spell's card, because they want none.
func (w *watcher) needsCard() bool {
	spell := w.Base.Spell
	switch w.Card.State {
	case "", board.FilingWithdrawn:
		return true
	case board.FilingFailed:
		return spell.Commit != w.Base.Head
	default:
		return w.Card.Lane == board.Done && !w.isBefore(spell.MergedAt.Add(lag))
	}
}

func (w *watcher) file() {
	spell := *w.Base.Spell
	if w.Card.State == "" || w.Card.State == board.Filed { // Otherwise the last try never became a card.
		w.Base.Tries++
	}
	spell.Filing = nameOf("red-base", w.Base.Branch, fmt.Sprint(w.Now.UnixMilli()))
	spell.Commit = w.Base.Head
	spell.MergedAt = time.Time{}
	w.Base.Spell = &spell
	w.Failed = w.checks.In(forge.CheckFailed)
	w.Card = board.FiledChore{Filing: board.Filing{State: board.FilingPending}}
}

// hold says what other merges wait for, and who can end that.
func (w *watcher) hold() board.RedBase {
	branch := prose.Quoted([]string{w.Base.Branch})
	spell := w.Base.Spell
	if spell == nil {
		if w.awaitsRerun {
			return board.RedBase{NextAction: fmt.Sprintf("Waiting to see whether %s passes on %s at a second try.", prose.Quoted(w.Base.Doubt.Failures.Names()), branch)}
		}
		return board.RedBase{}
	}
	const regardless = " To have Drover merge regardless, list the check under `red_base.ignore` in `" + policy.Path + "`."
	failed := prose.Quoted(spell.Failures.Names())
	card := w.Card
	red := board.RedBase{Spell: spell.ID, Card: card.Number}
	switch {
	case card.State == board.FilingFailed:
		red.Person = true
		red.NextAction = fmt.Sprintf("Waiting for a maintainer to mend %s, where %s fails. %s", branch, failed, card.Problem) + regardless
	case card.State != board.Filed:
		w.Again = rule.Sooner(w.Again, w.Now.Add(lag)) // Nothing tells of a refusal.
		red.NextAction = fmt.Sprintf("Waiting for Drover to file a card that mends %s, where %s fails.", branch, failed)
	case card.Lane == board.Done && w.isBefore(spell.MergedAt.Add(w.Policy.Timeouts.CI)):
		red.NextAction = fmt.Sprintf("Waiting for the checks on %s to pass, now that #%d is merged.", branch, card.Number)
	case card.Lane == board.Done:
		red.Person = true
		red.NextAction = fmt.Sprintf("Waiting for a maintainer to have %s run on %s. It has not passed since #%d was merged.", failed, branch, card.Number) + regardless
	case !card.UnderWay(w.Now):
		red.Person = true
		red.NextAction = fmt.Sprintf("Waiting for a maintainer to mend %s, where %s fails, or to reopen #%d.", branch, failed, card.Number) + regardless
	case card.Lane == board.Backlog:
		red.Person = true
		red.NextAction = fmt.Sprintf("Waiting for a maintainer to mend %s, where %s fails, or to approve #%d.", branch, failed, card.Number) + regardless
	case card.Block != "": // That card has called for a person, so these need not.
		red.NextAction = fmt.Sprintf("Waiting for #%[1]d to mend %[2]s, where %[3]s fails, but #%[1]d is blocked.", card.Number, branch, failed) + regardless
	default:
		red.NextAction = fmt.Sprintf("Waiting for #%d to mend %s, where %s fails.", card.Number, branch, failed)
	}
	return red
}
