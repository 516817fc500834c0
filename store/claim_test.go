package store_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

func TestRepositoriesTakeTurnsAtTheRunners(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		lease := d.lease(due.Installation(1))
		d.OK(d.SaveInstallation(d.Context(), lease, board.Installation{ID: 1, Standing: board.Active}, []board.Repo{
			{ID: 1, Installation: 1, Name: "acme/app", Standing: board.Active},
			{ID: 2, Installation: 1, Name: "acme/lib", Standing: board.Active},
		}))
		d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
		// By age alone, the first repository would have both its turns first.
		for i, repo := range []forge.RepoID{1, 1, 2, 2} {
			card := numbered(i + 1)
			card.Repo, card.OpenedAt = repo, d.now().Add(time.Duration(i)*time.Minute)
			d.OK(d.commit(building(card)))
		}
		var order []int
		for range 4 {
			next := d.waiting()[0]
			_, err := d.claim(next, "box")
			d.OK(err)
			order = append(order, next.Card.Number)
			d.clock.Add(int64(time.Second))
		}
		d.Expect("the order", order, "[1 3 2 4]")
	})
}

func TestAJobThatNeverReachedItsRunnerSpendsNoDailyRun(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		_, attempt := d.start(building(numbered(1)), "box")
		callInWithoutIt := func() {
			d.OK(d.CheckIn(d.Context(), d.token, job.Claim{Runner: job.Runner{ID: "box"}}, d.now().Add(time.Minute)))
		}
		expectRuns := func(when, want string) {
			load, err := d.Load(d.Context(), 1)
			d.OK(err)
			d.Expect("today's runs "+when, load.RunsToday, want)
		}
		expectRuns("after the claim", "1")
		callInWithoutIt()
		expectRuns("after a lost answer", "0")
		d.OK(d.Renew(d.Context(), attempt, d.now().Add(time.Minute), job.Usage{Seconds: 0.1}))
		expectRuns("once that call proves to have been a late one", "1")
		callInWithoutIt()
		expectRuns("after a restart in the middle of the work", "1")
	})
}

func TestTheLoadHasTheFootprintsOfRunningBuilds(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		lapse, err := d.NextLapse(d.Context(), 1)
		d.OK(err)
		d.Expect("whether no lease can lapse", lapse.IsZero(), "true")

		began := d.now()
		for i, kind := range []job.Kind{job.Build, job.Fix} {
			decision := building(numbered(i + 1))
			decision.Queue.Order = job.Order{Kind: kind, Base: "main", Brief: job.Brief{Files: []string{"a.go", "docs/"}}}
			d.start(decision, "box")
			d.clock.Add(int64(time.Second))
		}
		d.OK(d.commit(building(numbered(3))))

		load, err := d.Load(d.Context(), 1)
		d.OK(err)
		d.Expect("the builds", load.Builds, "[{main [a.go docs/]}]")
		lapse, err = d.NextLapse(d.Context(), 1)
		d.OK(err)
		d.Expect("the time to the first lapse", lapse.Sub(began), "1m0s")
	})
}
