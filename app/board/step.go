package board

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// step is what a rule of the board wants. The zero step wants nothing.
type step struct {
	rule.Step
	// Lane is where a step that says something puts the card.
	Lane Lane
	// Waiting is true when the card waits for other cards.
	Waiting bool
	// ActOn is the number of another card, if a person is to act there.
	ActOn int
	// KeepsJob lets the open job go on. A step that settles without it, or without
	// wanting the same job, stops that job.
	KeepsJob bool
	// GiveUp is a block that stays until a person lifts it.
	GiveUp *rule.Block
	// DropsScratch deletes the refs that the card's jobs have left.
	DropsScratch bool

	// The remaining fields count whether or not the step settles.

	// Card is the next card, if the rule has something for it to remember.
	Card *Card
	// Stop ends the open job, and says why.
	Stop   string
	Nudges []Nudge
}

// pass is the step of a rule that has nothing to say.
var pass step

// wait settles the card in a lane.
func wait(lane Lane, format string, args ...any) step {
	return step{Lane: lane, Step: rule.Wait(format, args...)}
}

// waitForPerson is a wait that a person must end, though nothing is wrong.
func waitForPerson(lane Lane, format string, args ...any) step {
	return step{Lane: lane, Step: rule.WaitForPerson(format, args...)}
}

// blocked settles the card in a lane, flagged for as long as the rule says so.
func blocked(lane Lane, block rule.Block, format string, args ...any) step {
	return step{Lane: lane, Step: rule.Blocked(block, format, args...)}
}

// giveUp blocks the card until a person lifts the block.
func giveUp(block rule.Block) step { return step{GiveUp: &block} }

// run settles the card on a job.
func run(order job.Order) step { return step{Step: rule.Run(order)} }

func (s step) settles() bool { return s.Settles() || s.GiveUp != nil }

func (s step) until(at time.Time) step {
	s.Step = s.Until(at)
	return s
}

func (s step) writing(write forge.Write) step {
	s.Writes = append(slices.Clip(s.Writes), write)
	return s
}

func (s step) writingOnce(write forge.Write) step {
	s.Once = append(slices.Clip(s.Once), write)
	return s
}

func (s step) stopping(why string) step {
	s.Stop = why
	return s
}

func (s step) remembering(card Card) step {
	s.Card = &card
	return s
}

// apply does what a step wants, and reports whether that has settled the card.
func (d *decider) apply(wanted step) (settled bool) {
	if wanted.Card != nil {
		d.card = *wanted.Card
	}
	if wanted.Stop != "" {
		d.stopJob(wanted.Stop)
	}
	for _, write := range wanted.Once {
		d.queueWrite(write)
	}
	d.card.note(wanted.Notes...)
	d.card.Status.Advice = append(d.card.Status.Advice, wanted.Advice...)
	d.decision.Writes = append(d.decision.Writes, wanted.Writes...)
	d.decision.Nudges = append(d.decision.Nudges, wanted.Nudges...)
	d.lookAgain(wanted.Again)
	if wanted.Missing.Any() {
		d.lookup.Missing = wanted.Missing
		return false
	}

	switch {
	case wanted.Job != nil:
		status := d.startJob(*wanted.Job)
		status.Place = wanted.Place
		d.apply(status)
	case wanted.GiveUp != nil:
		d.card.stick(*wanted.GiveUp)
		d.apply(awaitPerson(d.situation))
	case wanted.Say != "":
		d.settle(wanted)
	}
	return wanted.settles()
}

// settle gives the card its lane and its status, and ends what an earlier decision
// started and this step does not want.
func (d *decider) settle(last step) {
	d.settled = last
	d.card.Lane = last.Lane
	d.card.Status.NextAction = last.Say
	d.card.Status.Block = last.Block
	d.card.Status.Person = last.Person
	d.card.Status.Need = last.Need
	d.card.Status.Waiting = last.Waiting
	d.card.Status.StalledAt = last.StalledAt
	d.card.Status.RedBase = last.RedBase
	d.card.Status.ActOn = last.ActOn
	d.keepPlace(last.Place)
	if !last.KeepsJob {
		d.stopJob("it is no longer needed")
	}
	if last.DropsScratch {
		d.dropScratch()
	}
	if !last.StaysQueued && d.card.Queued(d.Pull) {
		d.write(forge.Dequeue{Pull: d.Pull.ID})
	}
}
