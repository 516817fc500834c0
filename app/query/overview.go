package query

import (
	"context"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/portfolio"
)

// Overview is what a digest says of all the caller's boards together.
type Overview struct {
	Boards int
	// Needing counts the cards that need a person, and Needy are the most urgent of them.
	Needing int
	Needy   []Row
	// CostUSD is for whole days in UTC, and TodayUSD for the last of them.
	CostUSD, TodayUSD float64
	// Incomplete names the remotes that are down, or whose cost cannot be cut to the scope.
	Incomplete []string
}

// Overview counts the cost from the start of a day on, and names up to so many cards.
func (q *Queries) Overview(ctx context.Context, caller access.Caller, since time.Time, most int) (Overview, error) {
	v, err := q.wideView(ctx, caller, Where{}, false)
	if err != nil {
		return Overview{}, err
	}
	earlierDays := int(portfolio.DayOf(q.Now()).Sub(portfolio.DayOf(since)) / (24 * time.Hour))
	days, err := q.days(ctx, v, min(max(earlierDays+1, 1), MaxDays))
	if err != nil {
		return Overview{}, err
	}
	out := Overview{Boards: len(v.boards), TodayUSD: days[len(days)-1].CostUSD}
	for _, day := range days {
		out.CostUSD += day.CostUSD
	}
	for _, b := range v.boards {
		out.Needing += b.NeedsPerson
	}
	for _, remote := range v.remotes {
		isHidden := func(b Board) bool { return !v.takes(b.Repo) }
		all := remote.boards()
		shown := slices.DeleteFunc(slices.Clone(all), isHidden)
		if len(shown) > 0 && (!remote.Up || len(shown) < len(all)) {
			out.Incomplete = append(out.Incomplete, remote.Name)
		}
	}
	out.Needy, err = q.needy(ctx, v, most)
	return out, err
}

func (q *Queries) needy(ctx context.Context, v *view, most int) ([]Row, error) {
	list, err := q.shortlist(ctx, v.boards, most)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for _, row := range list.rows {
		rows = append(rows, v.show(row))
	}
	for _, remote := range v.remotes {
		rows = append(rows, remote.rows(v)...)
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool { return !row.NeedsPerson })
	slices.SortStableFunc(rows, func(a, b Row) int { return a.rank().compare(b.rank()) })
	return rows[:min(len(rows), most)], nil
}
