package board_test

import (
	"slices"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestOthersMergesSpendNoneOfARedCardsRuns(t *testing.T) {
	for how, goOn := range map[string]func(*bench){
		"a fix is pushed": func(b *bench) { b.Push(1, b.Issues[1].Branch, b.Commit()) },
		"it is retried":   func(b *bench) { b.Comment(maintainer, 1, "/drover retry") },
	} {
		t.Run(how, func(t *testing.T) {
			b := inLine(t, 1)
			for range 5 {
				b.finish(1, b.red())
				b.expect(board.InReview, rule.BlockMergedState, "`make` fails")
				b.PushBase()
			}
			b.expect(board.InReview, rule.BlockMergedState, "no longer tried on each new base")
			same(t, "whether it has a job", b.jobs[1] != nil, false)
			same(t, "the runs that count", b.cards[1].Spent.Verifications, 1)

			goOn(b)
			b.finish(1, b.passed())
			same(t, "the merges", b.merged(), []int{1})
		})
	}
}

func TestNobodyIsVerifiedOnACarThatWasRed(t *testing.T) {
	rejoined := func(t *testing.T) *bench {
		t.Helper()
		b := inLine(t, 2)
		b.Label(maintainer, 2, "merge-hold")
		b.finish(1, b.red())
		b.expectOf(1, board.InReview, rule.BlockMergedState, "")
		b.PushBase()
		b.expectOf(1, board.InReview, "", "first in line")
		b.Unlabel(maintainer, 2, "merge-hold")
		same(t, "who is ahead of the second", b.ahead(2), []int{})
		b.finish(2, b.passed())
		return b
	}
	t.Run("it is red again", func(t *testing.T) {
		b := rejoined(t)
		b.finish(1, b.red())
		same(t, "the merges", b.merged(), []int{2})
	})
	t.Run("the base was at fault", func(t *testing.T) {
		b := rejoined(t)
		b.finish(1, b.passed())
		same(t, "the merges before the second is verified again", b.merged(), []int{1})
		b.finish(2, b.passed())
		same(t, "the merges", b.merged(), []int{1, 2})
	})
}

func TestARunBehindOthersSaysSo(t *testing.T) {
	b := inLine(t, 3)
	same(t, "the job", b.claim(3).Kind, job.Verify)
	b.expectOf(3, board.InReview, "", "merged with the base and 2 others ahead of it.")
	b.ClosePull(2)
	b.expectOf(3, board.InReview, "", "merged with the base and 1 other ahead of it.")
	explains := func(event board.Event) bool { return event.Detail == "the line ahead of it has changed" }
	same(t, "whether its history says why its run was stopped", slices.ContainsFunc(b.events, explains), true)
}
