package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
)

// Attempt gives one claim of a job, with the job as it stands now.
func (s *Store) Attempt(ctx context.Context, id job.Attempt) (dispatch.Attempt, error) {
	into := func(a *dispatch.Attempt) []any {
		return slices.Concat([]any{&a.Number, &a.Token, asJSON(&a.Siblings)}, jobColumns(&a.Job), repoColumns(&a.Repo))
	}
	attempt, err := one(ctx, s.reader, into, `
		SELECT a.number, a.token_hash, a.siblings, `+jobFields+`, `+repoFields+`
		FROM `+jobTables+` JOIN attempts a ON a.job_id = j.id JOIN repos r ON r.id = j.repo_id
		WHERE j.id = $1 AND a.number = $2`, id.Job, id.Number)
	if errors.Is(err, ErrNotFound) {
		return attempt, dispatch.ErrUnknownAttempt
	}
	return attempt, err
}

// Renew extends a lease, brings a lapsed one back, and notes what the attempt has used.
func (s *Store) Renew(ctx context.Context, id job.Attempt, until time.Time, used job.Usage) error {
	return s.writeFenced(ctx, id, func(t *tx, held board.Job) error {
		if err := t.exec(ctx, `UPDATE jobs SET state = 'running', refusal = `+admitted+`, lease_until = $2 WHERE id = $1`, id.Job, millis(until)); err != nil {
			return err
		}
		if err := t.noteUsage(ctx, id, held.Order.Kind, used); err != nil {
			return err
		}
		// A runner with every slot taken makes no claims, and is online all the same.
		err := t.exec(ctx, `
			UPDATE runners SET online_until = $3
			WHERE id = (SELECT runner_id FROM jobs WHERE id = $1)
				AND token_hash = (SELECT token_hash FROM attempts WHERE job_id = $1 AND number = $2)`,
			id.Job, id.Number, millis(until))
		if err != nil || held.State == board.Running {
			return err
		}
		return t.jobChanged(ctx, held, prompt)
	})
}

// Report stores an attempt's result for the next pass over its card.
func (s *Store) Report(ctx context.Context, id job.Attempt, result job.Result, preflightAgain time.Time) error {
	return s.writeFenced(ctx, id, func(t *tx, held board.Job) error {
		err := t.exec(ctx, `
			UPDATE attempts SET result = $3, reported_at = $4, cost_usd = $5, runs = CASE WHEN $6 THEN 0 ELSE runs END, passed = $7
			WHERE job_id = $1 AND number = $2`,
			id.Job, id.Number, asJSON(&result), millis(t.now), result.Usage.CostUSD, result.Unstarted(), result.Passed)
		if err != nil {
			return err
		}
		if err := t.classify(ctx, id, held.Order, result); err != nil {
			return err
		}
		// A job without a card is not retired by a card's pass.
		if err := t.exec(ctx, `UPDATE jobs SET state = CASE number WHEN 0 THEN 'finished' ELSE 'reported' END WHERE id = $1`, id.Job); err != nil {
			return err
		}
		if err := t.noteBaseTrial(ctx, id, held, result); err != nil {
			return err
		}
		if err := t.notePreflight(ctx, held, result, preflightAgain); err != nil {
			return err
		}
		return t.jobChanged(ctx, held, first)
	})
}

// keptCheckpoints allows for pushes that were recorded and never landed.
const keptCheckpoints = 8

// RecordPush adds a commit to the job's heads, or to its checkpoints.
func (s *Store) RecordPush(ctx context.Context, id job.Attempt, commit job.SHA, checkpoint bool) error {
	return s.writeFenced(ctx, id, func(t *tx, held board.Job) error {
		known := &held.Heads
		if checkpoint {
			known = &held.Checkpoints
		}
		if slices.Contains(*known, commit) {
			return nil
		}
		*known = append(*known, commit)
		held.Checkpoints = held.Checkpoints[max(len(held.Checkpoints)-keptCheckpoints, 0):]
		return t.exec(ctx, `UPDATE jobs SET heads = $2, checkpoints = $3 WHERE id = $1`, id.Job, asJSON(&held.Heads), asJSON(&held.Checkpoints))
	})
}

// writeFenced is write for an attempt: it changes nothing once the attempt is over.
func (s *Store) writeFenced(ctx context.Context, id job.Attempt, change func(*tx, board.Job) error) error {
	return s.write(ctx, func(t *tx) error {
		held, err := t.lockJob(ctx, id.Job)
		if err != nil {
			return err
		}
		if err := (dispatch.Attempt{Number: id.Number, Job: held}).Fence(); err != nil {
			return err
		}
		return change(t, held)
	})
}

func (t *tx) lockJob(ctx context.Context, id job.ID) (board.Job, error) {
	// Apart from the read, since PostgreSQL cannot lock across an outer join.
	if _, err := one(ctx, t, itself[int], `SELECT 1 FROM jobs WHERE id = $1`+t.forUpdate, id); err != nil {
		return board.Job{}, err
	}
	return one(ctx, t, jobColumns, selectJobs+` WHERE j.id = $1`, id)
}
