package query

import (
	"context"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/job"
)

// Tail is a card, with the end of its latest attempt's transcript.
type Tail struct {
	Card Card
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
	card, err := q.Card(ctx, caller, in)
	if err != nil || len(card.Attempts) == 0 || card.Remote != nil {
		return Tail{Card: card}, err
	}
	tail := Tail{Card: card, Run: &card.Attempts[len(card.Attempts)-1]}
	mayRead, err := q.mayReadTranscript(ctx, caller, tail.Run.Attempt.Job)
	if err != nil {
		return Tail{}, err
	}
	if !mayRead {
		tail.Entries = []job.Entry{withheldEntry}
		return tail, nil
	}
	if tail.From, err = q.Store.TranscriptTail(ctx, tail.Run.Attempt, tailEntries, tailBytes); err != nil {
		return Tail{}, err
	}
	tail.Entries, err = q.Store.Transcript(ctx, tail.Run.Attempt, tail.From)
	return tail, err
}

// Title is for a page that shows nothing else of a card.
func (q *Queries) Title(ctx context.Context, caller access.Caller, in CardQuery) (string, error) {
	_, isKeyed := keyedRef(in.Card)
	_, isRemote := remoteRef(in.Card)
	if isKeyed || isRemote {
		card, err := q.Card(ctx, caller, in)
		return card.Title, err
	}
	_, card, err := q.find(ctx, caller, in.Card)
	return card.Title, err
}
