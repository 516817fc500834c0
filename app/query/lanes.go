package query

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
)

// Column is the latest of one lane's cards.
type Column struct {
	Lane  board.Lane
	Cards []Row
	// Total counts all that pass the filter.
	Total int
}

// Columns is Cards lane by lane, with the limit for each. Cancelled cards are
// left out unless they are asked for.
func (q *Queries) Columns(ctx context.Context, caller access.Caller, in CardsQuery) ([]Column, error) {
	v, err := q.localView(ctx, caller, in.Where)
	if err != nil {
		return nil, err
	}
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	filter.Repos, filter.After = v.repos, nil
	totals, err := q.Store.CountRows(ctx, filter)
	if err != nil {
		return nil, err
	}
	var columns []Column
	asked := filter.Lanes
	for _, lane := range board.Lanes() {
		if !slices.Contains(asked, lane) && (len(asked) > 0 || lane == board.Cancelled) {
			continue
		}
		column := Column{Lane: lane, Total: totals[lane]}
		if filter.Lanes = []board.Lane{lane}; column.Total > 0 {
			if column.Cards, err = q.Store.Rows(ctx, filter); err != nil {
				return nil, err
			}
		}
		for i, row := range column.Cards {
			column.Cards[i] = v.show(row)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// OwnBoards lists all of the caller's boards on this service, by name.
func (q *Queries) OwnBoards(ctx context.Context, caller access.Caller) ([]Board, error) {
	v, err := q.view(ctx, caller, Where{})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(v.boards, Board.compare)
	return v.boards, nil
}
