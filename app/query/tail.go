package query

import (
	"context"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/job"
)

// Tail is the end of the transcript of a card's latest attempt.
type Tail struct {
	// Run is nil while there has been none.
	Run *Run
	// From is the number of the first entry.
	From    int
	Entries []job.Entry
}

// Limits of a Tail: the last entry always fits.
const (
	tailEntries = 60
	tailBytes   = 2 * job.MaxEntry
)

// Tail reads what a coder did last, or is doing now.
func (q *Queries) Tail(ctx context.Context, caller access.Caller, in CardQuery) (Tail, error) {
	_, card, err := q.find(ctx, caller, in.Card)
	if err != nil {
		return Tail{}, err
	}
	runs, err := q.Store.Runs(ctx, card.Key)
	if err != nil || len(runs) == 0 {
		return Tail{}, err
	}
	tail := Tail{Run: &runs[len(runs)-1]}
	if tail.From, err = q.Store.TranscriptTail(ctx, tail.Run.Attempt, tailEntries, tailBytes); err != nil {
		return Tail{}, err
	}
	tail.Entries, err = q.Store.Transcript(ctx, tail.Run.Attempt, tail.From)
	return tail, err
}
