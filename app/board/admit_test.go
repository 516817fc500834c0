package board_test

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

func TestAdmit(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	build := func(files ...string) board.Job {
		return board.Job{State: board.Queued, Order: job.Order{Kind: job.Build, Preflight: true, Brief: job.Brief{Files: files}}}
	}
	rest := func(cause job.RestCause, d time.Duration) func(*board.Job, *board.Load) {
		return func(_ *board.Job, l *board.Load) {
			l.Runners[0].Coders[0].Rest = &job.Rest{Cause: cause, Until: now.Add(d)}
		}
	}
	redBase := &job.Failure{Class: job.PreflightFailed, Reason: "`make` fails."}
	for name, c := range map[string]struct {
		change func(*board.Job, *board.Load)
		want   string
	}{
		"nothing in the way":  {func(*board.Job, *board.Load) {}, ""},
		"paused":              {func(_ *board.Job, l *board.Load) { l.Repo.Paused = true }, "drover resume"},
		"no runner":           {func(_ *board.Job, l *board.Load) { l.Runners = nil }, "none is online"},
		"a label is lacking":  {func(j *board.Job, _ *board.Load) { j.Order.RunsOn = []string{"gpu"} }, "labelled `gpu`"},
		"the tier is lacking": {func(j *board.Job, _ *board.Load) { j.Order.Tier = 2 }, "tier 2"},
		"a rate limit":        {rest(job.RateLimited, time.Hour), "until 04:04:05 UTC"},
		"one that has reset":  {rest(job.RateLimited, 0), ""},
		"no login":            {rest(job.LoggedOut, time.Hour), "log the coder in"},
		"a red base":          {func(_ *board.Job, l *board.Load) { l.Runners[0].Preflight = redBase }, "mend the base"},
		"a red base, to be mended": {
			func(j *board.Job, l *board.Load) { j.Order.Preflight, l.Runners[0].Preflight = false, redBase }, ""},
		"the daily cap": {func(_ *board.Job, l *board.Load) { l.RunsToday = 200 }, "midnight"},
		"the daily cap, and no coder needed": {
			func(j *board.Job, l *board.Load) { j.Order.Kind, l.RunsToday = job.Verify, 200 }, ""},
		"back-pressure":            {func(_ *board.Job, l *board.Load) { l.InReview = 5 }, "limit of 5 in review"},
		"back-pressure on a round": {func(j *board.Job, l *board.Load) { j.Order.Kind, l.InReview = job.Fix, 5 }, ""},
		"the same file":            {func(_ *board.Job, l *board.Load) { l.Add(build("SRC/a.go")) }, "change `src/a.go`"},
		"its folder":               {func(_ *board.Job, l *board.Load) { l.Add(build("src/")) }, "change `src/a.go`"},
		"a pattern":                {func(_ *board.Job, l *board.Load) { l.Add(build("**/*.go")) }, "change `src/a.go`"},
		"another file":             {func(_ *board.Job, l *board.Load) { l.Add(build("src/a.go.md")) }, ""},
		"too many builds": {
			func(_ *board.Job, l *board.Load) { l.Builds = make([]board.Footprint, 4) }, "4 builds at a time"},
		"too many builds, for a round": {
			func(j *board.Job, l *board.Load) { j.Order.Kind, l.Builds = job.Fix, make([]board.Footprint, 4) }, ""},
		"a round on the same file": {func(j *board.Job, l *board.Load) {
			l.Add(board.Job{Order: job.Order{Kind: job.Fix, Brief: j.Order.Brief}})
		}, ""},
		"a silent runner": {func(j *board.Job, _ *board.Load) { j.State, j.LeaseUntil = board.Lapsed, now.Add(time.Second) }, "fallen silent"},
	} {
		t.Run(name, func(t *testing.T) {
			candidate := build("src/a.go")
			load := board.Load{
				Repo: board.Repo{Standing: board.Active}, Limits: policy.Default().Limits,
				Runners: []board.Runner{{Runner: job.Runner{Name: "box", Kinds: []job.Kind{job.Build, job.Fix, job.Verify}, Coders: []job.Coder{{Name: "coder"}}}}},
			}
			c.change(&candidate, &load)
			if got := board.Admit(candidate, load, now); got.Holds() != (c.want != "") || !strings.Contains(got.NextAction, c.want) {
				t.Errorf("the refusal is %q, want %q", got.NextAction, c.want)
			}
		})
	}
}

func TestAPersonIsCalledOnceWhenRunnersStayAway(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.settle()
	load := board.Load{Repo: b.Repo, Limits: b.policy().Limits}
	admit := func() (until time.Time) {
		wait := board.Admit(*b.jobs[1], load, b.now)
		b.jobs[1].WaitReason = stored(wait)
		return wait.Until
	}
	end := admit()
	b.wait(14 * time.Minute)
	same(t, "the next look", admit().Equal(end), true)
	same(t, "the calls during a restart", len(b.calls()), 0)

	b.now = end
	admit()
	b.expect(board.Ready, rule.BlockNoRunner, "none is online")
	load.Runners = []board.Runner{{Runner: job.Runner{Kinds: []job.Kind{job.Build}, Coders: []job.Coder{{Name: "coder", Tier: 1}}, Paused: "its disk is full"}}}
	admit()
	b.expect(board.Ready, rule.BlockNoRunner, "its disk is full")
	same(t, "the calls", b.calls(), []rule.Need{rule.NeedUnblock})

	load.Runners[0].Paused = ""
	admit()
	b.expect(board.Ready, "", "Waiting for a free runner")
	load.Runners = nil
	admit()
	b.expect(board.Ready, "", "none is online")
}
