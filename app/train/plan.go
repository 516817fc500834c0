package train

import (
	"slices"

	"github.com/drover/drover/app/job"
)

// Length is the most pull requests of one line that are verified at once. It bounds the work that one red gate wastes.
//
//drover:limit merging
const Length = 10

// Line is the cars of one base.
type Line struct {
	// Cars are in the order of their tickets.
	Cars []Car
	// Merged is the car that was merged last. It is zero before the first.
	Merged Car
}

// Turn is what the line means for one car.
type Turn struct {
	// Place counts from 1. Only the first car may merge.
	Place int
	// Behind is the pull request of the car before it.
	Behind int
	Action Action
	// Follows and Ahead are for a Run that starts now.
	Follows RunID
	Ahead   []job.SHA
}

// Action is what a car is to do about its run.
type Action int

// The actions of a turn.
const (
	// Wait is for a car that cannot be verified yet.
	Wait Action = iota
	// Start is for one that has no run, or whose run stands on a void one.
	Start
	// Keep is for one whose run stands, whether or not it has ended.
	Keep
)

// Plan gives the turn of each car, in the order of the line.
func Plan(line Line) []Turn {
	turns := make([]Turn, len(line.Cars))
	for i := range turns {
		turns[i].Place = i + 1
		if i > 0 {
			turns[i].Behind = line.Cars[i-1].Pull
		}
	}

	last := line.Merged.RunID()
	var ahead []job.SHA
	allGreen := true
	for i, car := range line.Cars[:min(len(line.Cars), Length)] {
		if car.Alone && i > 0 {
			break
		}
		turns[i].Follows = last
		turns[i].Ahead = slices.Clip(ahead)
		if !car.Run.standsOn(last, ahead) {
			turns[i].Action = Start
			break // The next car needs this one's run to follow.
		}
		turns[i].Action = Keep
		// The first failure behind green cars is that car's own, so the rest go on without it.
		// It keeps its place, because it is at fault only if those cars are really merged.
		if allGreen && (car.Run.Outcome == Red || car.Run.Outcome == Unclear) {
			continue
		}
		if car.FailedBefore && car.Run.Outcome != Green {
			continue
		}
		if car.Foreign {
			break
		}
		last = car.RunID()
		ahead = append(ahead, car.Head)
		allGreen = allGreen && car.Run.Outcome == Green
	}
	return turns
}

// standsOn reports whether the run has what will be merged before it.
func (r Run) standsOn(last RunID, ahead []job.SHA) bool {
	onBaseAlone := len(r.Ahead) == 0 && len(ahead) == 0
	return r.Try > 0 && (onBaseAlone || r.Follows == last)
}

// NextTicket is that of a car which joins now.
func (l Line) NextTicket() int {
	last := l.Merged.Ticket
	if len(l.Cars) > 0 {
		last = max(last, l.Cars[len(l.Cars)-1].Ticket)
	}
	return last + 1
}

// With returns the line with one more car, which may be a merged one.
func (l Line) With(car *Car) Line {
	switch {
	case car.InLine():
		l.Cars = slices.Insert(slices.Clone(l.Cars), l.countAhead(*car), *car)
	case car != nil:
		l.Merged = *car
	}
	return l
}

// TurnOf gives the turn of a car among the others.
func (l Line) TurnOf(car Car) Turn { return Plan(l.With(&car))[l.countAhead(car)] }

func (l Line) countAhead(car Car) int {
	count, _ := slices.BinarySearchFunc(l.Cars, car.Ticket, func(other Car, ticket int) int { return other.Ticket - ticket })
	return count
}
