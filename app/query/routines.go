package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/routine"
)

type routineStore interface {
	Routines(ctx context.Context, repo forge.RepoID) (routine.State, error)
	RedBases(ctx context.Context, repo forge.RepoID) (map[string]board.RedBase, error)
}

// RoutinesQuery asks what a board's policy has Drover start by itself.
type RoutinesQuery struct {
	Repo forge.RepoName `json:"repo" query:"repo" doc:"The board, as owner/name."`
}

// Routines is what a board's policy has Drover start by itself.
type Routines struct {
	Repo     forge.RepoName `json:"repo" doc:"The board, as owner/name."`
	Routines []Routine      `json:"routines" doc:"In the order of the policy."`
	Held     string         `json:"held,omitempty" doc:"Why none runs at present. Each whose time has passed runs once when that ends."`
	RedBases []RedBase      `json:"red_bases" doc:"The branches into which Drover merges nothing, because checks fail there."`
}

// Routine is one of a policy's, with its next and its last run.
type Routine struct {
	Name     string    `json:"name" doc:"Its name in the policy."`
	Title    string    `json:"title" doc:"The title of its issues."`
	Schedule string    `json:"schedule" doc:"Its schedule, as the policy has it."`
	Timezone string    `json:"timezone" doc:"The zone of its schedule, and of the times here."`
	Next     time.Time `json:"next" doc:"Its next time."`
	Skipped  time.Time `json:"skipped,omitzero" doc:"The latest time that passed because the last run was still open."`
	Last     *LastRun  `json:"last,omitempty" doc:"Its last run, if it has had one."`
}

// LastRun is a routine's latest issue.
type LastRun struct {
	At      time.Time      `json:"at" doc:"When its issue was filed."`
	By      forge.Login    `json:"by,omitempty" doc:"Who asked for it, unless its time had come."`
	Open    bool           `json:"open" doc:"Whether it stands in the way of another run."`
	Card    portfolio.Name `json:"card,omitempty" doc:"It is absent until the issue exists."`
	Lane    board.Lane     `json:"lane,omitempty" doc:"The lane of its card."`
	Problem string         `json:"problem,omitempty" doc:"Why GitHub did not create the issue."`
	Number  int            `json:"number,omitempty" doc:"The issue's number, once it exists."`
}

// RedBase is a branch whose checks fail.
type RedBase struct {
	Branch     string `json:"branch" doc:"The branch's name."`
	NextAction string `json:"next_action" doc:"What the pull requests into it wait for."`
	Number     int    `json:"number,omitempty" doc:"The issue that is to mend it."`
}

// Routines lists those of the policy in force.
func (q *Queries) Routines(ctx context.Context, caller access.Caller, in RoutinesQuery) (Routines, error) {
	v, err := q.localView(ctx, caller, Where{Repo: string(in.Repo)})
	if err != nil {
		return Routines{}, err
	}
	if v.where.Repo == "" || len(v.repos) != 1 {
		return Routines{}, Invalid.Errorf("repo must name one board, as owner/name")
	}
	state, err := q.Store.Routines(ctx, v.repos[0])
	if err != nil {
		return Routines{}, err
	}
	out := Routines{Repo: state.Repo.Name, Routines: []Routine{}, Held: routine.Held(state.Repo), RedBases: []RedBase{}}
	rules, _ := state.Repo.Rules()
	for _, listed := range rules.Routines {
		out.Routines = append(out.Routines, routineOf(listed, state, q.Now()))
	}
	red, err := q.Store.RedBases(ctx, state.Repo.ID)
	for _, branch := range slices.Sorted(maps.Keys(red)) {
		out.RedBases = append(out.RedBases, RedBase{Branch: branch, NextAction: red[branch].NextAction, Number: red[branch].Card})
	}
	return out, err
}

func routineOf(listed policy.Routine, state routine.State, now time.Time) Routine {
	timer := state.TimerOf(listed, now)
	out := Routine{Name: listed.Name, Title: listed.Title, Schedule: listed.Schedule, Timezone: listed.Zone(), Next: listed.Local(timer.Next)}
	last, hasRun := state.Runs[timer.ID]
	if !hasRun {
		return out
	}
	out.Last = &LastRun{At: listed.Local(cmp.Or(last.SentAt, last.Issue.AskedAt)), Open: last.UnderWay(now), Lane: last.Lane, Problem: last.Problem, Number: last.Number}
	if last.Issue.By != forge.Policy {
		out.Last.By = last.Issue.By
	}
	if last.Number != 0 {
		out.Last.Card = portfolio.Ref{Repo: state.Repo.Name, Number: last.Number}.Name()
	}
	if timer.Skipped.After(out.Last.At) {
		out.Skipped = listed.Local(timer.Skipped)
	}
	return out
}
