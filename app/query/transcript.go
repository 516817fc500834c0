package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// TranscriptQuery asks for the next part of what was done for a card.
type TranscriptQuery struct {
	CardQuery
	After string `json:"after,omitempty" query:"after" doc:"The cursor of an earlier answer. Without one, the transcript starts at the first attempt."`
}

// Transcript is a part of one attempt's entries, in order.
type Transcript struct {
	Run       *Run        `json:"run" doc:"The attempt that the entries belong to; null while there has been none."`
	Entries   []job.Entry `json:"entries" doc:"The next entries."`
	Cursor    string      `json:"cursor" doc:"Give this as after for the next part."`
	More      bool        `json:"more" doc:"There are further entries or attempts already."`
	Continues bool        `json:"continues,omitempty" doc:"The cursor leads to further entries of this same attempt."`
}

const (
	transcriptCursor = "%d.%d.%d"
	// transcriptPage is in bytes of text, with entryOverhead for each entry.
	transcriptPage = 16 << 10
	entryOverhead  = 64
)

// TranscriptFrom is the cursor for the start of an attempt.
func TranscriptFrom(attempt job.Attempt) string {
	return fmt.Sprintf(transcriptCursor, attempt.Job, attempt.Number, 0)
}

// Transcript reads on from a cursor. An answer keeps to one attempt, and every
// attempt is in at least one.
func (q *Queries) Transcript(ctx context.Context, caller access.Caller, in TranscriptQuery) (Transcript, error) {
	if ref, isKeyed := keyedRef(in.Card); isKeyed {
		card, err := q.keyedCard(ctx, caller, ref)
		if err != nil || card.Number == 0 {
			return Transcript{Entries: []job.Entry{}}, err
		}
		in.Card = card.Card
	}
	if ref, isRemote := remoteRef(in.Card); isRemote {
		return q.remoteTranscript(ctx, caller, ref, in)
	}
	_, card, err := q.find(ctx, caller, in.Card)
	if err != nil {
		return Transcript{}, err
	}
	runs, err := q.Store.Runs(ctx, card.Key)
	if err != nil || len(runs) == 0 {
		return Transcript{Entries: []job.Entry{}}, err
	}
	runs, from, err := resume(runs, in.After)
	if err != nil {
		return Transcript{}, err
	}
	run := runs[0]
	entries, err := q.entries(ctx, caller, run.Attempt, from)
	page := pageOf(entries)
	fitting := len(page)
	out := Transcript{Run: &run, Entries: page, More: fitting < len(entries) || len(runs) > 1, Continues: fitting < len(entries)}
	out.Cursor = fmt.Sprintf(transcriptCursor, run.Attempt.Job, run.Attempt.Number, from+fitting)
	if fitting == len(entries) && len(runs) > 1 {
		out.Cursor = TranscriptFrom(runs[1].Attempt)
	}
	return out, err
}

// withheldEntry is the whole of a transcript that the caller may not read.
var withheldEntry = job.Entry{Kind: job.StepEntry, Text: "This job could read a private repository that is outside your scope, so its transcript is not shown."}

// entries reads a transcript from a number on. That holds whatever its coder has read, and
// a caller may have a narrower scope than GitHub's readers, or have become one since.
func (q *Queries) entries(ctx context.Context, caller access.Caller, id job.Attempt, from int) ([]job.Entry, error) {
	mayRead, err := q.mayReadTranscript(ctx, caller, id.Job)
	switch {
	case err != nil:
		return nil, err
	case mayRead:
		return q.Store.Transcript(ctx, id, from)
	case from == 0:
		return []job.Entry{withheldEntry}, nil
	}
	return nil, nil
}

func (q *Queries) mayReadTranscript(ctx context.Context, caller access.Caller, id job.ID) (bool, error) {
	siblings, err := q.Store.PrivateSiblings(ctx, id)
	return !slices.ContainsFunc(siblings, func(name forge.RepoName) bool { return !caller.Scope.Covers(name) }), err
}

// pageOf returns those of the first entries that go into one answer.
func pageOf(entries []job.Entry) []job.Entry {
	fitting := 0
	for size := 0; fitting < len(entries) && size < transcriptPage; fitting++ {
		size += len(entries[fitting].Text) + entryOverhead
	}
	return append([]job.Entry{}, entries[:fitting]...)
}

// resume drops the runs before a cursor, which can so name none of another card's.
func resume(runs []Run, cursor string) (_ []Run, from int, err error) {
	if cursor == "" {
		return runs, 0, nil
	}
	var at job.Attempt
	if _, err := fmt.Sscanf(cursor, transcriptCursor, &at.Job, &at.Number, &from); err == nil && from >= 0 && from <= job.MaxEntries {
		for i, run := range runs {
			if run.Attempt == at {
				return runs[i:], from, nil
			}
		}
	}
	return nil, 0, Invalid.Errorf("after must be the cursor of an earlier answer about this card")
}
