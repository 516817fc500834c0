package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/train"
)

// join gives the decision of a card that joins the line as it is, with a run that stands.
func (d *desk) join(number int) board.Decision {
	card := numbered(number)
	lines, err := d.Lines(d.Context(), card.Key)
	d.OK(err)
	line := lines["main"]
	card.Car = &train.Car{Pull: 100 + number, Base: "main", Ticket: line.NextTicket()}
	turn := line.TurnOf(*card.Car)
	card.Car.Run = train.Run{Try: 1, Follows: turn.Follows, Ahead: turn.Ahead}
	return board.Decision{Card: card, Line: line}
}

// dueCards takes all that is due, and lists the cards among it.
func (d *desk) dueCards() map[int]bool {
	cards := map[int]bool{}
	for {
		lease, found, err := d.TakeDue(d.Context(), d.now().Add(time.Minute), 4)
		d.OK(err)
		if !found {
			return cards
		}
		if lease.Kind == due.KindCard {
			cards[lease.Number] = true
		}
		d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
	}
}

func TestALineIsJoinedInTurnAndWakesItsNextCar(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		first := d.join(1)
		rival := d.join(2)
		d.OK(d.commit(first))
		if err := d.commit(rival); !errors.Is(err, reconcile.ErrLineMoved) {
			d.Fatalf("a second card at the front got %v", err)
		}
		d.OK(d.commit(d.join(2)))
		d.OK(d.commit(d.join(3)))

		first.Card.Car.MergedAs = "commit"
		d.OK(d.commit(first))
		if cards := d.dueCards(); len(cards) != 1 || !cards[2] {
			d.Errorf("after a merge, these are due at once: %v", cards)
		}
		d.clock.Add(int64(time.Minute))
		if cards := d.dueCards(); len(cards) != 1 || !cards[3] {
			d.Errorf("these are due to say their new place: %v", cards)
		}
	})
}
