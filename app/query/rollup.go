package query

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/portfolio"
)

// RollupQuery asks for the state of some boards.
type RollupQuery struct {
	BoardsQuery
	Days  int `json:"days,omitempty" query:"days" doc:"How many days the flow covers, today included: 14 unless said, up to 366."`
	Cards int `json:"cards,omitempty" query:"cards" doc:"The most cards to give for each board: 5 unless said, up to 100."`
}

// Rollup is the state of many boards in few words.
type Rollup struct {
	Totals       portfolio.Counts `json:"totals" doc:"Over all the boards asked about, not only this page."`
	Flow         portfolio.Flow   `json:"flow" doc:"The sum of the days."`
	Days         []portfolio.Day  `json:"days" doc:"The flow of each day."`
	CriticalPath []portfolio.Name `json:"critical_path" doc:"The longest chain of unfinished cards, in the order of work."`
	Boards       []BoardRollup    `json:"boards" doc:"This page's boards."`
	Remotes      []RemoteState    `json:"remotes,omitempty" doc:"The remotes, and whether they answer."`
	Identity     string           `json:"identity,omitempty" doc:"Tells this Drover from every other, at any address. It is given only with local."`
	Next         string           `json:"next,omitempty" doc:"Give this as after for the next page of boards. The last page has none."`
}

// BoardRollup is a board, and those of its cards that call for attention.
type BoardRollup struct {
	Board
	Cards []Row `json:"cards" doc:"Those that need a person, are blocked, lie on the critical path or wait for others, in that order."`
	More  int   `json:"more,omitempty" doc:"How many such cards were left out."`
}

// Limits of a rollup.
const (
	usualDays = 14
	// MaxDays is the longest period of a rollup or a retro.
	//
	//drover:limit api days
	MaxDays        = 366
	usualRollupRow = 5
	// MaxRollupRows is the most cards that a rollup gives for each board.
	//
	//drover:limit api
	MaxRollupRows = 100
)

// Rollup sums boards up.
func (q *Queries) Rollup(ctx context.Context, caller access.Caller, in RollupQuery) (Rollup, error) {
	v, err := q.wideView(ctx, caller, in.Where, in.Local)
	if err != nil {
		return Rollup{}, err
	}
	page, badPage := in.page(v.boards)
	days, badDays := bounded("days", in.Days, usualDays, MaxDays)
	most, badMost := bounded("cards", in.Cards, usualRollupRow, MaxRollupRows)
	if err := cmp.Or(badPage, badDays, badMost); err != nil {
		return Rollup{}, err
	}
	out := Rollup{Next: page.Next}
	var list shortlist
	reads, readCtx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) { out.CriticalPath, err = q.criticalPath(readCtx, v); return err })
	reads.Go(func() (err error) { out.Remotes, err = q.remoteStates(readCtx, v); return err })
	reads.Go(func() (err error) { out.Days, err = q.days(readCtx, v, days); return err })
	reads.Go(func() (err error) { list, err = q.shortlist(readCtx, page.Boards, most); return err })
	if in.Local {
		reads.Go(func() (err error) { out.Identity, err = q.identity(readCtx); return err })
	}
	if err := reads.Wait(); err != nil {
		return Rollup{}, err
	}
	for _, b := range v.boards {
		out.Totals.Add(b.Counts, 1)
	}
	for _, day := range out.Days {
		out.Flow.Add(day.Flow)
	}
	out.Boards, err = q.withNotable(ctx, v, page.Boards, list, out.CriticalPath)
	return out, err
}

func (q *Queries) criticalPath(ctx context.Context, v *view) ([]portfolio.Name, error) {
	waits, err := q.Store.BareWaits(ctx, v.waitingRepos())
	if err != nil {
		return nil, err
	}
	graph, err := q.graph(ctx, v, waits)
	if err != nil {
		return nil, err
	}
	return graph.CriticalPath(), nil
}

// days has an entry for every day, oldest first.
func (q *Queries) days(ctx context.Context, v *view, count int) ([]portfolio.Day, error) {
	first := portfolio.DayOf(q.Now()).AddDate(0, 0, 1-count)
	known, err := q.Store.Days(ctx, v.repos, first)
	for _, remote := range v.remotes {
		known = append(known, remote.days(v)...)
	}
	days, index := make([]portfolio.Day, count), map[string]int{}
	for i := range days {
		days[i].Date = first.AddDate(0, 0, i).Format(time.DateOnly)
		index[days[i].Date] = i
	}
	for _, day := range known {
		if i, within := index[day.Date]; within {
			days[i].Add(day.Flow)
		}
	}
	return days, err
}
