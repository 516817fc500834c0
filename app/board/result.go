package board

import (
	"cmp"
	"fmt"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/prose"
)

// takeResult moves a reported result onto the card.
func (d *decider) takeResult() {
	if staged := d.card.Staged; staged != nil && staged.Signed != "" {
		d.card.Staged = nil
		d.deliver(staged.AsSigned())
	}
	d.dropOvertakenWork()
	if d.Job == nil || d.Job.State != Reported {
		return
	}
	order := d.Job.Order
	result := *d.Job.Result
	done := landing.Delivery{Order: order, Result: result, From: d.Job.Heads[0]}
	reported := *d.Job
	asks := result.Asks() && order.MayAsk
	d.noteSession(reported)
	d.retireJob()
	d.card.chargeFor(order, result.Usage)
	if order.Kind.NeedsCoder() && !result.Unstarted() && !asks && !isFree(done) {
		d.card.Spent.Runs++
	}
	d.card.note(result.Notes...)
	d.card.Refused = prose.Newest(d.card.Refused, result.Refused, job.MaxRefused)
	d.noteTold(order, result)
	d.takeHeard(order, result)

	switch {
	case asks && result.Deliverable == "":
		d.takeQuestion(reported)
	case order.Kind == job.Refine && !result.Unstarted():
		d.takeDraft(order, result)
	case order.Kind == job.Task:
		d.takeDeliverable(order, result)
	case result.FoundNothingToDo(order):
		d.takeNothingToDo(*result.Failure)
	case result.Failure != nil:
		d.takeFailure(order, result)
	case order.Kind == job.Review:
		check := d.card.TakeReview(order, result)
		d.record(Event{Type: EventReviewed, Detail: order.Head.Short() + ": " + check.Title})
		d.queueWrite(check)
	case order.Kind == job.Prove:
		d.takeProof(order, result)
	case order.Kind == job.Verify:
		d.takeVerification(order, result)
	case order.Stages() && result.Head != done.From && result.Head != "":
		d.card.Staged = &done
		d.leaveScratch(job.StagingRef(d.card.Number))
	default:
		d.deliver(done)
	}
}

func (d *decider) takeVerification(order job.Order, result job.Result) {
	d.record(Event{Type: EventVerified, Detail: fmt.Sprintf("%s with %s: %s", order.Head.Short(), result.Base.Short(), result.Gate.Verdict)})
	if order.Head != d.card.Evidence.Head {
		return
	}
	writes := d.card.TakeVerification(order, result, d.Pull)
	d.card.chargeVerdict()
	for _, write := range writes {
		d.queueWrite(write)
	}
}

// deliver records a commit that is on the card's branch.
func (d *decider) deliver(done landing.Delivery) {
	order := done.Order
	result := done.Result
	d.card.Coder = cmp.Or(result.Coder, d.card.Coder)
	d.card.Stack.takeFollowing(done)
	d.card.Resume = nil
	d.card.Spent.Previous = ""
	if order.Kind == job.Plan {
		d.takeOutline(order, result)
		return
	}
	if order.Kind.IsChore() {
		d.takeCheckup(result)
		if d.card.Agenda.Needless {
			return
		}
	}
	if round := d.card.Spent.roundOf(order, d.policy.Budget); round != nil && !isFree(done) {
		*round.used++
	}

	arrival := landing.Arrival{Pull: d.Pull, ReplyOn: cmp.Or(d.card.Pull, d.card.Number), Seconds: d.card.Total.Seconds, Now: d.now}
	if order.Kind.Begins() {
		d.record(Event{Type: EventBuilt, Detail: result.Head.Short()})
		d.card.TakeBuild(done, arrival)
		return
	}
	var writes []forge.Write
	if order.Kind == job.Restack {
		d.record(Event{Type: EventRestacked, Detail: result.Head.Short() + " on " + order.Base})
		writes = d.card.TakeRestack(done, arrival)
	} else {
		if !done.OnlyTalk() {
			d.record(Event{Type: EventFixed, Detail: result.Head.Short()})
		}
		writes = d.card.TakeRound(done, arrival)
	}
	for _, write := range writes {
		d.queueWrite(write)
	}
}

const maxNotes = 8

// note keeps the newest few.
func (c *Card) note(notes ...string) { c.Notes = prose.Newest(c.Notes, notes, maxNotes) }

func (s situation) refusalNotes() []string {
	return job.RefusalNotes(s.card.Refused, s.policy.Network.Allow)
}
