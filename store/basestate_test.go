package store_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func (d *desk) baseState() board.BaseState {
	d.Helper()
	repo := numbered(1).Repo
	states, err := d.BaseStates(d.Context(), []forge.RepoID{repo})
	d.OK(err)
	return states[repo]
}

func TestTheBaseIsAsTheLatestJobFoundIt(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		slow := d.startBuild(1)
		d.clock.Add(int64(time.Second))
		quick := d.startBuild(2)
		d.Expect("before any report", d.baseState().Trial, "<nil>")

		d.OK(d.Report(d.Context(), quick, job.Result{Preflight: job.Gate{Verdict: job.Failed, Base: "new"}}, d.now()))
		d.OK(d.Report(d.Context(), slow, job.Result{Preflight: job.Gate{Verdict: job.Passed, Base: "old"}}, d.now()))
		d.OK(d.commit(retrying(3)))
		trial := d.baseState().Trial
		d.Expect("the trial", []any{trial.Gate.Verdict, trial.Gate.Base, trial.Runner}, "[failed new box]")
	})
}

func TestABaseIsRedWhileACardWaitsForThat(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for number := 1; number <= 2; number++ {
			card := numbered(number)
			card.Status = board.Status{Person: true, Checks: forge.CheckFailed, RedBase: &rule.RedBase{Branch: "main", Commit: "abc", Checks: []string{"test"}}}
			d.OK(d.commit(board.Decision{Card: card}))
		}
		d.Expect("while they wait", d.baseState().Failures(), "[CI fails on `main` at abc: `test`.]")
		for number := 1; number <= 2; number++ {
			d.OK(d.commit(board.Decision{Card: numbered(number)}))
		}
		d.Expect("afterwards", d.baseState().Failures(), "[]")
	})
}

func TestAPauseOfTheServiceIsNamedBeforeARepositorys(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		id := numbered(1).Repo
		pause := func() rule.Pause {
			load, err := d.Load(d.Context(), id)
			d.OK(err)
			return load.Repo.Pause
		}
		d.OK(d.SetPaused(d.Context(), id, true, "ada"))
		d.OK(d.SetPaused(d.Context(), 0, true, forge.Operator))
		d.Expect("with both", pause(), "{operator[token] true}")
		d.OK(d.SetPaused(d.Context(), 0, false, forge.Operator))
		d.Expect("with one", pause(), "{ada false}")
	})
}
