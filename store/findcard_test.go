package store_test

import (
	"errors"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
)

func TestACardIsFoundByItsPullRequestsNumber(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		proposed := numbered(1)
		proposed.Pull = 7
		d.OK(d.commit(board.Decision{Card: proposed}))
		d.OK(d.commit(board.Decision{Card: numbered(2)}))
		stored, err := d.LoadCard(d.Context(), proposed.Key)
		d.OK(err)

		for number, want := range map[int]string{1: "1", 7: "1", 2: "2"} {
			_, card, err := d.FindCard(d.Context(), stored.Repo.Name, number)
			d.OK(err)
			d.Expect("the card", card.Number, want)
		}
		for _, number := range []int{0, 8} {
			_, _, err := d.FindCard(d.Context(), stored.Repo.Name, number)
			if !errors.Is(err, query.ErrNoCard) {
				d.Errorf("#%d gives %v", number, err)
			}
		}
	})
}
