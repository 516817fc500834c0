package store_test

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

func (d *desk) discover(attempt job.Attempt, call job.DiscoveryCall) job.DiscoveryTurn {
	d.Helper()
	turn, err := d.Discover(d.Context(), attempt, call)
	d.OK(err)
	return turn
}

func (d *desk) startBuild(number int) job.Attempt {
	_, attempt := d.start(building(numbered(number)), "box")
	return attempt
}

func retrying(number int) board.Decision {
	return board.Decision{Card: numbered(number), Events: []board.Event{{Type: board.EventCommand, Detail: string(board.VerbRetry)}}}
}

func TestOneAttemptAtATimeWorksTheCommandsOut(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		attempts := []job.Attempt{d.startBuild(1), d.startBuild(2)}
		granted := func(i int) bool { return d.discover(attempts[i], job.DiscoveryCall{}).Granted }
		d.Expect("the turns", []bool{granted(0), granted(1), granted(0)}, "[true false true]")

		d.OK(d.Report(d.Context(), attempts[0], job.Result{}, d.now()))
		attempts = append(attempts, d.startBuild(3))
		d.Expect("the turns after the first has ended", []bool{granted(1), granted(2)}, "[true false]")

		made := job.DiscoveryCall{Made: &job.Discovery{Asked: true, Found: &job.Found{Gate: "make test"}}}
		d.discover(attempts[1], made)
		d.discover(attempts[1], made) // as after a lost answer
		late := d.discover(attempts[2], job.DiscoveryCall{})
		d.Expect("the answer to one that is behind", []any{late.Granted, late.Latest.Number, late.Latest.Found.Gate}, "[false 1 make test]")

		repo := numbered(1).Repo
		d.OK(d.commit(retrying(4)))
		latest, err := d.Discovery(d.Context(), repo, "")
		d.OK(err)
		d.Expect("after a retry", []any{latest.Retried, latest.Found.Gate}, "[true make test]")
		other, err := d.Discovery(d.Context(), repo, "release")
		d.OK(err)
		d.Expect("another base's number", other.Number, "0")
	})
}

func TestAFailedPreflightHoldsOnlyBuildsLikeItsOwn(t *testing.T) {
	red := job.Result{Failure: &job.Failure{Class: job.PreflightFailed}}
	for name, change := range map[string]func(*job.Order){
		"gate":    func(o *job.Order) { o.Commands.Gate = "exit 0" },
		"setup":   func(o *job.Order) { o.Commands.Setup = "npm ci" },
		"timeout": func(o *job.Order) { o.Commands.GateTimeout = 60 },
		"base":    func(o *job.Order) { o.Base = "next" },
	} {
		t.Run(name, func(t *testing.T) {
			onBothDesks(t, func(d *desk) {
				expectFailures := func(when, want string) {
					failures, err := d.PreflightFailures(d.Context(), numbered(1).Repo)
					d.OK(err)
					d.Expect("failures "+when, len(failures), want)
				}
				attempts := []job.Attempt{d.startBuild(1), d.startBuild(2)}
				d.OK(d.Report(d.Context(), attempts[0], red, d.now()))
				expectFailures("at first", "1")
				d.OK(d.commit(retrying(9)))
				expectFailures("after a retry", "0")

				attempts = append(attempts, d.startBuild(3))
				d.OK(d.Report(d.Context(), attempts[1], red, d.now()))
				d.OK(d.commit(building(numbered(4))))
				expectFailures("with a like build queued", "1")

				changed := building(numbered(5))
				change(&changed.Queue.Order)
				d.OK(d.commit(changed))
				expectFailures("after the change", "0")
				d.OK(d.Report(d.Context(), attempts[2], red, d.now()))
				expectFailures("after a run that began before the change", "0")
			})
		})
	}
}
