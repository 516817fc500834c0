package landing

import (
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/train"
)

// TakeTrainRun records how the car's run has ended. One that the car has given up since is ignored.
func (s *State) TakeTrainRun(order job.Order, result job.Result) {
	if !s.Car.InLine() || s.Car.Head != order.Head || !s.Car.Run.IsDoneBy(order) {
		return
	}
	run := s.Car.Run
	switch {
	case result.Failure != nil, result.Gate.Verdict == job.NoVerdict:
		run.Outcome = train.Unclear
	case Clears(result.Gate):
		run.Outcome = train.Green
		result.Gate.Output = "" // Every card of the repository reads the line.
	default:
		run.Outcome = train.Red
	}
	if order.Car.IsBehind() && run.Outcome != train.Unclear {
		run.Gate = result.Gate
		run.Onto = result.Onto
	}
	s.changeCar(func(car *train.Car) { car.Run = run })
}

// TakeTrainVerdict makes a run behind others the verdict on the merged state, once the base is what
// that run stood on: the same files, and no commit since the car that it followed. It reports whether it did.
func (s *State) TakeTrainVerdict(line train.Line, base forge.Ref, rules policy.Policy) bool {
	if !s.Car.InLine() || s.Car.Head != s.Evidence.Head || s.Car.Base != base.Name {
		return false
	}
	run := s.Car.Run
	sameFiles := run.Onto != "" && run.Onto == base.Tree
	sameHistory := run.Follows == line.Merged.RunID() && line.Merged.MergedAs == base.Head
	if !sameFiles || !sameHistory || run.Terms != runTerms(rules) {
		return false
	}
	gate := run.Gate
	gate.Base = base.Head
	s.Evidence.takeVerdict(gate, run.Terms.Commands)
	s.changeCar(func(car *train.Car) { car.Run = train.Run{Try: run.Try, Terms: run.Terms, Outcome: run.Outcome} })
	return true
}

// SendMerge notes that a merge is about to go out. It must be stored first, since the answer may be lost.
func (s *State) SendMerge(merge forge.Merge, now time.Time) {
	s.changeCar(func(car *train.Car) {
		car.SentAt = now
		car.SentOnto = merge.Base.Head
	})
}

// LeaveLine gives the car's place up. If a merge that was asked for may yet land, the car
// stays in the next one's way, and the time to try again is returned. The pull request may be nil.
func (s *State) LeaveLine(pull *forge.Pull, now time.Time) (again time.Time) {
	if !s.Car.InLine() {
		return time.Time{}
	}
	merged := pull.Is(forge.PullMerged)
	switch settled := s.Car.SentAt.Add(forge.SettleTime); {
	case merged && pull.MergedAs != "":
		s.changeCar(func(car *train.Car) { car.MergedAs = pull.MergedAs })
	case !merged && now.Before(settled):
		return settled
	default:
		s.Car = nil
	}
	return time.Time{}
}

// changeCar replaces the car, if there is one, with a changed copy.
func (s *State) changeCar(change func(*train.Car)) {
	if s.Car != nil {
		car := *s.Car
		change(&car)
		s.Car = &car
	}
}
