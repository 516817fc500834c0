package store

import (
	"context"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// The most that one transaction forgets.
const (
	jobsAtOnce   = 20
	eventsAtOnce = 2000
)

// endedBefore picks the jobs j that are over, and on which nobody has worked since $1.
const endedBefore = `NOT j.` + isOpen + ` AND j.queued_at < $1 AND NOT EXISTS (SELECT 1 FROM attempts a WHERE a.job_id = j.id AND a.claimed_at >= $1)`

// ForgetTranscripts removes those of a few old jobs, and their exhibits.
func (s *Store) ForgetTranscripts(ctx context.Context, before time.Time) (bool, error) {
	const hasSome = ` AND (EXISTS (SELECT 1 FROM transcripts WHERE job_id = j.id) OR EXISTS (SELECT 1 FROM exhibits WHERE job_id = j.id))`
	return s.forgetJobs(ctx, before, hasSome, `transcripts WHERE job_id`, `exhibits WHERE job_id`)
}

// ForgetHistory removes a few old jobs, events and requests.
func (s *Store) ForgetHistory(ctx context.Context, before time.Time) (some bool, err error) {
	if some, err = s.forgetJobs(ctx, before, ``, `transcripts WHERE job_id`, `exhibits WHERE job_id`, `attempts WHERE job_id`, `jobs WHERE id`); some || err != nil {
		return some, err
	}
	err = s.write(ctx, func(t *tx) error {
		// Events go strictly from the oldest on, so that FirstSeq tells what a cursor has missed.
		some, err = t.changed(ctx, `
			DELETE FROM events WHERE seq < (
				SELECT coalesce(min(CASE WHEN at >= $1 THEN seq END), max(seq) + 1)
				FROM (SELECT seq, at FROM events ORDER BY seq LIMIT $2) AS oldest)`, millis(before), eventsAtOnce)
		if some || err != nil {
			return err
		}
		return t.exec(ctx, `DELETE FROM requests WHERE handled_at <> 0 AND handled_at < $1`, millis(before))
	})
	return some, err
}

// forgetJobs searches outside the transaction, which would hold SQLite's one writer.
func (s *Store) forgetJobs(ctx context.Context, before time.Time, condition string, places ...string) (bool, error) {
	old, err := all(ctx, s.reader, itself[job.ID], `SELECT id FROM jobs j WHERE `+endedBefore+condition+` ORDER BY id LIMIT $2`, millis(before), jobsAtOnce)
	if err != nil || len(old) == 0 {
		return false, err
	}
	return true, s.write(ctx, func(t *tx) error {
		for _, id := range old {
			for _, place := range places {
				if err := t.exec(ctx, `DELETE FROM `+place+` = $1`, id); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// FirstSeq is the number of the oldest event that is still kept, or that will be the next.
func (s *Store) FirstSeq(ctx context.Context) (query.Seq, error) {
	return one(ctx, s.reader, itself[query.Seq], `SELECT coalesce((SELECT min(seq) FROM events), value + 1) FROM counters WHERE name = 'events'`)
}
