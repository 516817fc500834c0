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

// Columns is Cards lane by lane, with the limit for each.
func (q *Queries) Columns(ctx context.Context, caller access.Caller, in CardsQuery) ([]Column, error) {
	v, filter, err := q.filteredView(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	filter = filter.fromTheStart()
	totals, err := q.Store.CountRows(ctx, filter)
	if err != nil {
		return nil, err
	}
	var columns []Column
	for _, lane := range filter.shownLanes(totals) {
		column := Column{Lane: lane, Total: totals[lane]}
		if column.Total > 0 {
			filter.Lanes = []board.Lane{lane}
			column.Cards, err = q.Store.Rows(ctx, filter)
			if err != nil {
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

// shownLanes are those that a search has matches in, or those asked for, or else all but Cancelled.
func (f RowFilter) shownLanes(totals map[board.Lane]int) []board.Lane {
	return slices.DeleteFunc(slices.Clone(board.Lanes()), func(lane board.Lane) bool {
		switch {
		case len(f.Terms) > 0:
			return totals[lane] == 0
		case len(f.Lanes) > 0:
			return !slices.Contains(f.Lanes, lane)
		default:
			return lane == board.Cancelled
		}
	})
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
