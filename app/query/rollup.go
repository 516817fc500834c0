package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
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
	Days         []portfolio.Day  `json:"days"`
	CriticalPath []portfolio.Name `json:"critical_path"`
	Boards       []BoardRollup    `json:"boards"`
	Remotes      []RemoteState    `json:"remotes,omitempty"`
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
	usualDays      = 14
	MaxDays        = 366
	usualRollupRow = 5
	MaxRollupRows  = 100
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
	graph, err := q.graph(ctx, v, q.Now())
	if err != nil {
		return Rollup{}, err
	}
	out := Rollup{CriticalPath: graph.CriticalPath(), Boards: []BoardRollup{}, Remotes: v.remoteStates(), Next: page.Next}
	for _, b := range v.boards {
		out.Totals.Add(b.Counts, 1)
	}
	if out.Days, err = q.days(ctx, v, days); err != nil {
		return Rollup{}, err
	}
	for _, day := range out.Days {
		out.Flow.Add(day.Flow)
	}
	notable, err := q.notable(ctx, v, page.Boards, out.CriticalPath)
	for _, b := range page.Boards {
		rows := notable[b.Repo]
		slices.SortFunc(rows, func(a, b Row) int {
			return cmp.Or(a.urgency()-b.urgency(), a.Priority-b.Priority, a.Number-b.Number)
		})
		out.Boards = append(out.Boards, BoardRollup{Board: b, Cards: append([]Row{}, rows[:min(len(rows), most)]...), More: max(len(rows)-most, 0)})
	}
	return out, err
}

func (r Row) urgency() int {
	return slices.Index([]bool{r.NeedsPerson, r.Blocked != nil, r.Critical, true}, true)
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

// notable gives the cards of some boards that call for attention.
func (q *Queries) notable(ctx context.Context, v *view, boards []Board, path []portfolio.Name) (map[board.RepoName][]Row, error) {
	var repos []board.RepoID
	ids := map[board.RepoName]board.RepoID{}
	for _, b := range boards {
		if b.ID != 0 {
			repos, ids[b.Repo] = append(repos, b.ID), b.ID
		}
	}
	var keys []board.Key
	critical := map[portfolio.Name]bool{}
	for _, name := range path {
		critical[name] = true
		if ref, err := name.Parse(); err == nil && ids[ref.Repo] != 0 {
			keys = append(keys, board.Key{Repo: ids[ref.Repo], Number: ref.Number})
		}
	}
	rows, err := q.Store.HeldUp(ctx, repos)
	if err != nil {
		return nil, err
	}
	onPath, err := q.Store.RowsOf(ctx, keys)
	rows = append(rows, slices.DeleteFunc(onPath, Row.isHeldUp)...)
	for i := range rows {
		rows[i] = v.show(rows[i])
	}
	for _, remote := range v.remotes {
		rows = append(rows, remote.rows(v)...)
	}
	notable := map[board.RepoName][]Row{}
	for _, row := range rows {
		if row.Critical = critical[row.Card]; row.Critical || row.isHeldUp() {
			notable[row.Repo] = append(notable[row.Repo], row)
		}
	}
	return notable, err
}

func (r Row) isHeldUp() bool { return r.Blocked != nil || r.NeedsPerson || r.Waiting }
