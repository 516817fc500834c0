package drover

import (
	"context"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// maxBoards is where a snapshot ends, should a remote page on for ever.
const maxBoards = 20 * query.MaxPage

// Snapshot reads a remote's own boards, and not those of its remotes, so two
// Drovers can register each other.
func (c Client) Snapshot(ctx context.Context) (snapshot query.Snapshot, err error) {
	ask := query.RollupQuery{BoardsQuery: query.BoardsQuery{Local: true, Limit: query.MaxPage}, Days: query.MaxDays, Cards: query.MaxRollupRows}
	for more := true; more; {
		page, err := Call(ctx, c, catalog.Rollup, ask)
		if err != nil {
			return snapshot, err
		}
		page.Boards = append(snapshot.Rollup.Boards, page.Boards...)
		snapshot.Rollup, ask.After, more = page, page.Next, page.Next != "" && len(page.Boards) < maxBoards
	}
	plan, err := Call(ctx, c, catalog.Plan, query.PlanQuery{Local: true})
	snapshot.Plan = plan.Plan
	return snapshot, err
}

// Card reads one card.
func (c Client) Card(ctx context.Context, card portfolio.Name) (query.Card, error) {
	return Call(ctx, c, catalog.Card, query.CardQuery{Card: card})
}
