package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

func TestChecksThatSkipADraftGetTimeToStart(t *testing.T) {
	for _, starts := range []bool{true, false} {
		b := inReview(t, autoMerge)
		b.ChangePull(1, func(pull *forge.Pull) { pull.Draft = true })
		b.ci(forge.CheckPassed) // A skipped job reads as passed.
		b.expect(board.InReview, "", "ready for review")
		b.wait(time.Hour)
		b.ChangePull(1, func(pull *forge.Pull) { pull.Draft = false })
		b.expect(board.InReview, "", "no longer a draft")
		if starts {
			b.ci(forge.CheckPending)
			b.wait(time.Minute)
			b.expect(board.InReview, "", "`test` to finish")
			b.ci(forge.CheckPassed)
		}
		b.wait(time.Minute)
		b.expect(board.Done, "", "merged")
	}
}
