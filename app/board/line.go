package board

import (
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
)

// takeTrainRun takes in a run behind other cars, before takeResult sees it. Whatever went
// wrong in it may be their doing, so it blocks nothing and spends no budget.
func (d *decider) takeTrainRun() {
	if d.Job == nil || !d.Job.Order.Car.IsBehind() {
		return
	}
	order := d.Job.Order
	var result job.Result
	switch {
	case d.Job.State == Reported && !d.Job.Result.Unstarted():
		result = *d.Job.Result
	case d.Job.keepsLapsing():
		result.Failure = &job.Failure{Class: job.Infrastructure, Reason: "its runners kept falling silent"}
	default:
		return
	}
	outcome := string(result.Gate.Verdict)
	if result.Failure != nil {
		outcome = "no verdict, because " + result.Failure.Reason
	}
	d.retireJob()
	d.card.chargeFor(order, result.Usage)
	d.record(Event{Type: EventVerified, Detail: fmt.Sprintf("%s behind %s: %s", order.Head.Short(), prose.Counted(len(order.Car.Ahead), "other"), outcome)})
	d.card.TakeTrainRun(order, result)
}

// takeTrainVerdict counts a red run against the card only once those ahead are merged.
func (d *decider) takeTrainVerdict() {
	taken := d.card.TakeTrainVerdict(d.Lines[d.Base.Name], d.Base, d.landingPolicy())
	if taken {
		d.card.chargeVerdict()
	}
}

// keepPlace has the card say its place in line, if the settling step gives one. Otherwise the card leaves the line.
func (d *decider) keepPlace(place string) {
	if place == "" {
		again := d.card.LeaveLine(d.Pull, d.now)
		d.lookAgain(again)
		return
	}
	d.card.Status.NextAction += " " + place
	d.decision.Line = d.Lines[d.Base.Name]
}
