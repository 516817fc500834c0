package train

import "fmt"

// Describe says where a car stands. Far back it names no number, which every merge would change.
func (t Turn) Describe(base string) string {
	switch {
	case t.Place == 1:
		return fmt.Sprintf("It is first in line for `%s`.", base)
	case t.Place <= Length:
		return fmt.Sprintf("It is number %d in line for `%s`, behind pull request #%d.", t.Place, base, t.Behind)
	}
	return fmt.Sprintf("It is in line for `%s` behind pull request #%d, with %d or more ahead of it.", base, t.Behind, Length)
}

// Affected gives the tickets of the cars whose turn a change to the line has altered.
// The urgent ones hold the line up. The others have only something new to say.
func Affected(before, after Line) (urgent, others []int) {
	earlier := map[int]Turn{}
	for i, turn := range Plan(before) {
		earlier[before.Cars[i].Ticket] = turn
	}
	for i, turn := range Plan(after) {
		car := after.Cars[i]
		was, stood := earlier[car.Ticket]
		mustStart := turn.Action == Start && (was.Action != Start || was.Follows != turn.Follows)
		switch {
		case mustStart, stood && turn.Place == 1 && was.Place != 1:
			urgent = append(urgent, car.Ticket)
		case !stood:
		case turn.Action == Keep && was.Action == Wait && car.Run.Outcome == Pending: // It may have stopped its job.
			urgent = append(urgent, car.Ticket)
		case turn.Describe(car.Base) != was.Describe(car.Base), turn.Action == Wait && was.Action == Keep:
			others = append(others, car.Ticket)
		}
	}
	return urgent, others
}
