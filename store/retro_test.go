package store_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
)

func TestThePastHasTheClassOfEachBlock(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(1)
		_, attempt := d.start(building(card), "box")
		d.OK(d.Report(d.Context(), attempt, job.Result{}, d.now()))
		d.OK(d.commit(board.Decision{Card: card, Events: []board.Event{
			{Type: board.EventFailed, At: d.now(), Detail: "timeout: the coder took too long"},
			{Type: board.EventBlocked, At: d.now(), Detail: "budget: The card has used its 5 runs."},
		}}))

		past, err := d.Past(d.Context(), card.Repo, d.now().Add(-time.Hour))
		d.OK(err)
		d.Expect("the blocks", past.Blocks, "[{1 budget}]")
	})
}

func TestAStudyOutlastsItsCardsButNotItsPeriod(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for number, result := range map[int]job.Result{1: {FirstRed: job.Gate{Verdict: job.Failed, Command: "make", Output: "unsorted"}}, 2: {}} {
			card := numbered(number)
			_, attempt := d.start(building(card), "box")
			d.OK(d.Report(d.Context(), attempt, result, d.now()))
			card.Lane = board.Done
			d.OK(d.commit(board.Decision{Card: card, Retire: attempt.Job, RetireFrom: board.Reported}))
		}
		repo := numbered(1).Repo

		study, err := d.Study(d.Context(), repo, d.now().Add(-time.Hour))
		d.OK(err)
		d.Expect("the evidence", study.Evidence, "[{1 gate $ make\nunsorted []}]")
		study, err = d.Study(d.Context(), repo, d.now().Add(time.Hour))
		d.OK(err)
		d.Expect("the evidence of a later period", study.Evidence, "[]")
	})
}

func TestAGatesOutputIsStudiedOnlyWithThePrivateSiblingsThatItHad(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(1)
		siblings := job.Siblings{Given: []job.Sibling{{Repository: job.Repository{ID: 9, Name: "acme/lib"}, Private: true}}}
		d.OK(d.commit(building(card)))
		bid := dispatch.Bid{Job: d.waiting()[0], Runner: job.Runner{ID: "box"}, Token: d.token.Hash, Until: d.now().Add(time.Minute), Siblings: siblings}
		_, err := d.Claim(d.Context(), bid, func(board.Job, board.Load) board.WaitReason { return board.WaitReason{} })
		d.OK(err)
		red := job.Result{FirstRed: job.Gate{Verdict: job.Failed, Command: "make", Output: "lib/a.go:3"}}
		d.OK(d.Report(d.Context(), job.Attempt{Job: bid.Job.ID, Number: 1}, red, d.now()))

		study, err := d.Study(d.Context(), card.Repo, d.now().Add(-time.Hour))
		d.OK(err)
		d.Expect("the cards without the sibling", study.Within(job.Siblings{}).Cards(), "0")
		d.Expect("the cards with it", study.Within(siblings).Cards(), "1")
	})
}
