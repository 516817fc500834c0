package query

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
)

// NeedGroup is the list in which a card that needs a person stands. It is coarser than
// rule.Need: every card that is not blocked stands with those that await a review.
type NeedGroup string

// The groups.
const (
	NeedsAnswer     NeedGroup = "answer"
	NeedsUnblocking NeedGroup = "unblocking"
	NeedsReview     NeedGroup = "review"
)

// NeedPage is a page of the cards of one group.
type NeedPage struct {
	CardPage
	// Total counts all that pass the filter.
	Total int
}

// Needs is Cards group by group, with the limit for each, so that no group crowds out
// another. It counts the cards of every group, and lists those of the given ones.
func (q *Queries) Needs(ctx context.Context, caller access.Caller, in CardsQuery, listed ...NeedGroup) (map[NeedGroup]NeedPage, error) {
	v, filter, err := q.filteredView(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	totals, err := q.Store.CountNeeds(ctx, filter.fromTheStart())
	if err != nil {
		return nil, err
	}
	pages := map[NeedGroup]NeedPage{}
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
