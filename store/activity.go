package store

import (
	"context"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// activity tells how far a running job's newest attempt has got. Its transcript
// marks the entry that begins each step. A quotation mark in an entry's text is
// escaped, so no text can pass for the mark.
func (s *Store) activity(ctx context.Context, open board.Job) (board.Activity, error) {
	claimed, err := one(ctx, s.reader, itself[int64], `SELECT claimed_at FROM attempts WHERE job_id = $1 AND number = $2`, open.ID, open.Attempts)
	if err != nil {
		return board.Activity{}, err
	}
	activity := board.Activity{ClaimedAt: time.UnixMilli(claimed)}
	entry, err := optional(ctx, s.reader, func(e *job.Entry) []any { return []any{asJSON(e)} },
		`SELECT doc FROM transcripts WHERE job_id = $1 AND attempt = $2 AND doc LIKE '%"begins":"%' ORDER BY number DESC LIMIT 1`, open.ID, open.Attempts)
	if entry != nil {
		activity.Step = entry.Begins
		activity.Since = entry.At
	}
	return activity, err
}
