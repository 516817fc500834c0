package store_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

func TestThePastHasTheClassOfEachBlock(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(1)
		_, attempt := d.start(building(card), "box")
		d.ok(d.Report(d.Context(), attempt, job.Result{}, d.now()))
		d.ok(d.commit(board.Decision{Card: card, Events: []board.Event{
			{Type: board.EventFailed, At: d.now(), Detail: "timeout: the coder took too long"},
			{Type: board.EventBlocked, At: d.now(), Detail: "budget: The card has used its 5 runs."},
		}}))

		past, err := d.Past(d.Context(), card.Repo, d.now().Add(-time.Hour))
		d.ok(err)
		d.expect("the blocks", past.Blocks, "[{1 budget}]")
	})
}

func TestAStudyOutlastsItsCardsButNotItsPeriod(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for number, result := range map[int]job.Result{1: {FirstRed: job.Gate{Verdict: job.Failed, Command: "make", Output: "unsorted"}}, 2: {}} {
			card := numbered(number)
			_, attempt := d.start(building(card), "box")
			d.ok(d.Report(d.Context(), attempt, result, d.now()))
			card.Lane = board.Done
			d.ok(d.commit(board.Decision{Card: card, Retire: attempt.Job, RetireFrom: board.Reported}))
		}
		repo := numbered(1).Repo

		study, err := d.Study(d.Context(), repo, d.now().Add(-time.Hour))
		d.ok(err)
		d.expect("the evidence", study.Evidence, "[{1 gate $ make\nunsorted}]")
		study, err = d.Study(d.Context(), repo, d.now().Add(time.Hour))
		d.ok(err)
		d.expect("the evidence of a later period", study.Evidence, "[]")
	})
}
