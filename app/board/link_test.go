package board_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// eachLink gives card 1, which is in review, a link of each sort, with what the card is to call its blocker.
func eachLink(t *testing.T, policyText string, check func(b *bench, name string)) {
	for name, link := range map[string]func(*bench) board.Link{
		"#3": func(b *bench) board.Link {
			return board.Link{On: b.Key(b.Open(maintainer, "First", "This comes first.")), Seen: board.BlockerOpen}
		},
		"planned work":               func(b *bench) board.Link { return board.Link{On: b.Key(-1)} },
		"an issue on another Drover": func(*bench) board.Link { return board.Link{On: board.Key{Number: 7}, Remote: "ghes:corp/auth"} },
	} {
		t.Run(name, func(t *testing.T) {
			b := inReview(t, policyText)
			b.links = []board.Link{link(b)}
			b.links[0].From = b.Key(1)
			b.ci(forge.CheckPassed)
			check(b, name)
		})
	}
}

func TestWhoeverIsAskedToMergeHearsOfALinkMadeInReview(t *testing.T) {
	eachLink(t, "", func(b *bench, name string) {
		warning := "It depends on " + name + ", which should be done first."
		b.expect(board.InReview, "", warning)
		b.expectStatus("which should be done first.")

		b.links[0].Seen = board.BlockerDone
		b.settle()
		same(b, "a warning", strings.Contains(b.cards[1].Status.NextAction, "depends"), false)
	})
}

func TestAnAutomaticMergeWaitsForALinkMadeInReview(t *testing.T) {
	eachLink(t, autoMerge, func(b *bench, name string) {
		b.expect(board.InReview, "", "Waiting for "+name+", on which it depends")

		b.links[0].Seen = board.BlockerDone
		b.settle()
		same(b, "the lane", b.cards[1].Lane, board.Done)
	})
}
