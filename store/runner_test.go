package store_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/job"
)

func TestOneRunnerStandsForAllThatAreAlike(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		checkIn := func(runner job.Runner, online time.Duration) {
			runner.Name = string(runner.ID)
			d.OK(d.CheckIn(d.Context(), d.token, job.Claim{Runner: runner}, d.now().Add(online)))
		}
		expectDistinct := func(when, want string) {
			distinct, err := d.DistinctRunners(d.Context(), 1)
			d.OK(err)
			var ids []job.RunnerID
			for _, presence := range distinct {
				ids = append(ids, presence.Runner.ID)
			}
			d.Expect("the runners "+when, ids, want)
		}
		checkIn(job.Runner{ID: "away"}, -time.Minute)
		for i, id := range []job.RunnerID{"box", "crate", "desk"} {
			checkIn(job.Runner{ID: id, Slots: i, Coders: []job.Coder{{Answered: i > 0}}}, time.Hour)
		}
		checkIn(job.Runner{ID: "gpu", Labels: []string{"gpu"}}, time.Hour)
		expectDistinct("at first", "[box gpu]")

		d.OK(d.Report(d.Context(), d.startBuild(1), job.Result{Failure: &job.Failure{Class: job.PreflightFailed}}, d.now()))
		expectDistinct("after a failed preflight", "[box crate gpu]")
		checkIn(job.Runner{ID: "crate", Paused: "its disk is full"}, time.Hour)
		expectDistinct("after a pause", "[box crate desk gpu]")
		d.OK(d.RevokeToken(d.Context(), d.token.Name))
		expectDistinct("without their token", "[]")
	})
}
