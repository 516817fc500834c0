package store_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

func TestAChoresPullRequestIsWokenLikeAFeatures(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		chore := numbered(1)
		chore.Kind = board.Chore
		chore.Lane = board.InReview
		d.OK(d.commit(board.Decision{Card: chore}))
		if watched, err := d.WatchedCards(d.Context(), 1, 0); err != nil || len(watched) != 1 {
			d.Errorf("a poll looks at %+v: %v", watched, err)
		}
		d.OK(d.Accept(d.Context(), due.Hint{About: due.AboutRef, Installation: 1, Repo: 1}))
		if _, isDue := d.take(due.Card(chore.Key)); !isDue {
			d.Error("a move of the base did not wake it")
		}
	})
}

func TestAPushWakesACardThatWaitsForAPersonOnlyDuringItsPass(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		card := numbered(1)
		card.Kind = board.Feature
		card.Lane = board.InReview
		d.OK(d.commit(board.Decision{Card: card}))
		push := due.Hint{About: due.AboutRepository, SamePolicy: true, Installation: 1, Repo: 1}
		lease := d.lease(due.Card(card.Key))
		d.OK(d.SaveSeen(d.Context(), lease, reconcile.Seen{IgnoresBase: true}))
		d.OK(d.Accept(d.Context(), push))
		d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
		lease, isDue := d.take(due.Card(card.Key))
		if !isDue {
			d.Fatal("a push during its pass was lost")
		}
		d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
		d.OK(d.Accept(d.Context(), push))
		if _, isDue := d.take(due.Card(card.Key)); isDue {
			d.Error("a push has woken it")
		}
	})
}

func TestARevokedRunnersJobIsOfferedAgainAtOnce(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		d.start(building(numbered(1)), "laptop")
		d.OK(d.RevokeToken(d.Context(), d.token.Name))
		if offered := d.waiting(); len(offered) != 1 {
			d.Errorf("the offers are %+v", offered)
		}
	})
}

func TestNoCardIsDoneInNoTime(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		opened := d.now()
		finish := func(card board.Card, wantMean time.Duration) {
			d.Helper()
			card.Lane = board.Done
			card.OpenedAt = opened
			d.OK(d.commit(board.Decision{Card: card}))
			days, err := d.Days(d.Context(), []forge.RepoID{1}, opened.Add(-24*time.Hour))
			d.OK(err)
			if len(days) != 1 || days[0].CycleSeconds != wantMean.Seconds() {
				d.Errorf("after #%d the days are %+v, want a mean of %s", card.Number, days, wantMean)
			}
		}
		d.clock.Add(int64(time.Hour))
		child := numbered(1)
		child.Lane = board.InProgress
		d.OK(d.commit(board.Decision{Card: child}))
		d.clock.Add(int64(time.Hour))
		finish(child, time.Hour)

		epic := numbered(2)
		epic.Kind = board.Epic
		epic.Children = []board.Key{child.Key}
		finish(epic, time.Hour)
		finish(numbered(3), 80*time.Minute) // Nobody saw it start, so it counts from its opening.
	})
}

func TestAStoppedAttemptsLastFiguresReachItsCard(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		waiting, attempt := d.start(building(numbered(1)), "laptop")
		d.OK(d.commit(board.Decision{Card: numbered(1), Retire: waiting.ID, RetireFrom: board.Running}))
		used := job.Usage{Seconds: 9, CostUSD: 4, Tokens: 100}
		d.OK(d.SettleUsage(d.Context(), attempt, used))
		stored, err := d.LoadCard(d.Context(), waiting.Card)
		d.OK(err)
		if len(stored.Requests) != 1 || *stored.Requests[0].Late != (board.Charge{Job: waiting.ID, Usage: used}) {
			d.Errorf("the requests are %+v", stored.Requests)
		}
	})
}
