package surprises

import (
	"testing"

	"github.com/drover/drover/app/board"
)

func TestPollingFindsAQuestionAnywhere(t *testing.T) {
	w := newWorld(t, byHand)
	w.propose()
	card := w.issue
	closed := must(w.maintainer.OpenIssue(repo, "Closed", ""))
	check(w.maintainer.Close(repo, closed))
	long := must(w.maintainer.OpenIssue(repo, "Long", ""))
	for i := range 230 {
		said := "Me too."
		if i == 115 {
			said = "/drover ask Why?"
		}
		must(w.maintainer.Comment(repo, long, said))
	}
	for _, number := range []int{card, w.pull, closed} {
		must(w.maintainer.Comment(repo, number, "/drover ask Why?"))
	}
	w.poll(7)
	for _, w.issue = range []int{w.pull, closed, long, card} {
		w.expectComments("has yet to answer it. Waiting for a runner: none is online", 1)
	}
	if card := w.card(); card.Lane != board.InReview || card.Shown().Block != nil {
		t.Errorf("the card is in %s, and says %q", card.Lane, said(card))
	}
	if _, _, err := w.db.FindCard(w.Context(), repo, long); err == nil {
		t.Error("a question has made a card")
	}
}
