package landing

import (
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/train"
)

// followLine has the pull request stand in its base's line, and verifies it on top of those
// ahead. Only the first car passes, so merges come one at a time. GitHub's merge queue does all that itself.
func followLine(s State, in cleared) (State, rule.Step) {
	if in.Pull.Queue.Enabled || !s.Evidence.SentAt.IsZero() {
		return s, pass
	}
	car := in.carOf(s)
	turn := in.Line.TurnOf(car)
	if turn.Place == 1 && in.baseLags() {
		s.Car = &car
		wait := rule.Wait("Waiting for GitHub to show the last merge into `%s`.", in.Base.Name)
		return s, in.inLine(s, wait.Until(in.Now.Add(time.Second)))
	}
	if turn.Action != train.Wait {
		car.Run = in.runOf(s, car.Run, turn)
	}
	s.Car = &car
	switch {
	case turn.Action == train.Wait:
		return s, in.inLine(s, rule.Wait("Waiting for its turn to be verified."))
	case car.Run.Outcome == train.Pending:
		return s, in.inLine(s, rule.Run(job.Order{Kind: job.Verify, Car: car.Run.Order()}))
	case turn.Place > 1:
		return s, in.inLine(s, rule.Wait("%s", waitsBehind[car.Run.Outcome]))
	}
	return s, pass
}

var waitsBehind = map[train.Outcome]string{
	train.Green:   "Waiting for those ahead of it to merge.",
	train.Red:     "Waiting for those ahead of it to merge. The gate fails on it together with them, which counts only if they do.",
	train.Unclear: "Waiting for those ahead of it to merge. It could not be verified together with them, and gets another run then.",
}

// carOf gives the pull request's car, which joins at the back if it has no place.
func (in cleared) carOf(s State) train.Car {
	car := train.Car{Pull: in.Pull.Number, Head: in.Pull.Head, Base: in.Base.Name, Ticket: in.Line.NextTicket()}
	switch {
	case !in.hasPlace(s):
	case in.placeOf(s) == 1 && s.Car.Run.Outcome == train.Unclear && len(s.Car.Run.Ahead) > 0:
		// Those behind it were verified without it, and need not wait for it.
		car.Ticket = max(car.Ticket, s.Car.Ticket+1)
		car.Requeued = true
		// The trouble may be its own, which only a run on the base alone can show.
		car.Alone = s.Car.Requeued
	default:
		car = *s.Car
	}
	// Each merge outdates such a branch, and with its head any run behind others.
	car.Alone = car.Alone || s.MustBeUpToDate
	car.Foreign = in.Foreign
	car.FailedBefore = s.Evidence.Failures > 0
	return car
}

// runOf gives the run that a car is to have in its turn: the last one, or a new one.
func (in cleared) runOf(s State, last train.Run, turn train.Turn) train.Run {
	terms := runTerms(in.Policy)
	// The first car's run has ended, and is no verdict on the base as it is.
	overtaken := turn.Place == 1 && last.Outcome != train.Pending && !in.isVerified(s)
	run := last
	if turn.Action == train.Start || overtaken || last.Terms != terms {
		run = train.Run{Try: last.Try + 1, Follows: turn.Follows, Ahead: turn.Ahead, Terms: terms}
	}
	if in.Policy.Gate == "" || len(turn.Ahead) == 0 && in.isVerified(s) {
		run.Outcome = train.Green
	}
	return run
}

func runTerms(rules policy.Policy) train.Terms {
	return train.Terms{Commands: rules.Commands().Fingerprint(), Rebase: rules.Merge.Method == policy.Rebase}
}

// verifyAlone is the step that runs the gate on the head and the base, outside any line.
func (in view) verifyAlone() rule.Step {
	return rule.Run(job.Order{Kind: job.Verify, Car: job.Car{Rebase: runTerms(in.Policy).Rebase}})
}

// hasPlace is false for a new head, which has to join again.
func (in view) hasPlace(s State) bool {
	return s.Car.InLine() && s.Car.Pull == in.Pull.Number && s.Car.Head == in.Pull.Head && s.Car.Base == in.Base.Name
}

// placeOf counts from 1. It is zero for a pull request that has no place.
func (in view) placeOf(s State) int {
	if !in.hasPlace(s) {
		return 0
	}
	return in.Line.TurnOf(*s.Car).Place
}

// baseLags reports whether GitHub still shows the base as it was before the last car's merge.
func (in cleared) baseLags() bool {
	merged := in.Line.Merged
	return merged.SentOnto == in.Base.Head && in.Now.Before(merged.SentAt.Add(HeadLag))
}

// inLine has a step keep the car's place, and say it. A blocked pull request gives it up.
func (in cleared) inLine(s State, step rule.Step) rule.Step {
	if !in.Pull.Queue.Enabled && step.Block == nil && in.hasPlace(s) {
		step.Place = in.Line.TurnOf(*s.Car).Describe(in.Base.Name)
	}
	return step
}
