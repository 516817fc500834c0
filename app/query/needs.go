package query

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
)

// Need is what a card wants of a person. A card has at most one.
type Need string

// The needs.
const (
	NeedsAnswer     Need = "answer"
	NeedsUnblocking Need = "unblocking"
	NeedsReview     Need = "review"
)

// NeedPage is a page of the cards that have one need.
type NeedPage struct {
	CardPage
	// Total counts all that pass the filter.
	Total int
}

// Needs is Cards need by need, with the limit for each, so that no need crowds out
// another. It counts the cards of every need, and lists those of the given ones.
func (q *Queries) Needs(ctx context.Context, caller access.Caller, in CardsQuery, listed ...Need) (map[Need]NeedPage, error) {
	v, filter, err := q.filteredView(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	totals, err := q.Store.CountNeeds(ctx, filter.fromTheStart())
	if err != nil {
		return nil, err
	}
	pages := map[Need]NeedPage{}
	for need, total := range totals {
		page := NeedPage{Total: total}
		if slices.Contains(listed, need) {
			filter.Need = need
			page.CardPage, err = q.cardPage(ctx, v, filter)
			if err != nil {
				return nil, err
			}
		}
		pages[need] = page
	}
	return pages, nil
}
