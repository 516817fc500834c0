package store

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// noteUsage lets no figure fall, as they would with a late call or a restarted runner.
// It also undoes a refundRun that a late claim has caused.
func (t *tx) noteUsage(ctx context.Context, id job.Attempt, kind job.Kind, used job.Usage) error {
	return t.exec(ctx, `
		UPDATE attempts SET seconds = $3, cost_usd = $4, tokens = $5, runs = CASE WHEN $6 THEN 1 ELSE 0 END
		WHERE job_id = $1 AND number = $2 AND seconds <= $3 AND cost_usd <= $4 AND tokens <= $5`,
		id.Job, id.Number, used.Seconds, used.CostUSD, used.Tokens, kind.SpendsDailyRun())
}

// SettleUsage takes the last figures of an attempt that has no result. If its job
// has been retired, the card is told what that has used in all.
func (s *Store) SettleUsage(ctx context.Context, id job.Attempt, used job.Usage) error {
	return s.write(ctx, func(t *tx) error {
		held, err := t.lockJob(ctx, id.Job)
		if err != nil {
			return err
		}
		rose, err := t.changed(ctx, `
			UPDATE attempts SET seconds = $3, cost_usd = $4, tokens = $5
			WHERE job_id = $1 AND number = $2 AND reported_at = 0 AND seconds <= $3 AND cost_usd <= $4 AND tokens <= $5`,
			id.Job, id.Number, used.Seconds, used.CostUSD, used.Tokens)
		retired := held.State == board.Stopped || held.State == board.Finished
		if err != nil || !rose || !retired || held.Card.Number == 0 {
			return err
		}
		if err := addUnreported(ctx, t, &held); err != nil {
			return err
		}
		key := board.RequestKey(fmt.Sprintf("usage-%d-%d", id.Job, id.Number))
		return t.addRequest(ctx, held.Card, board.Request{Key: key, Late: &board.Charge{Job: id.Job, Usage: held.Unreported}})
	})
}

// refundRun takes a dropped attempt off the daily cap if its runner never got it.
// One that has got it renews at once, and so has used some time.
func (t *tx) refundRun(ctx context.Context, id job.Attempt) error {
	return t.exec(ctx, `UPDATE attempts SET runs = 0 WHERE job_id = $1 AND number = $2 AND seconds = 0 AND reported_at = 0`, id.Job, id.Number)
}

func usageColumns(u *job.Usage) []any { return []any{&u.Seconds, &u.CostUSD, &u.Tokens} }

// addUnreported fills in what a job's attempts without a result have used.
func addUnreported(ctx context.Context, q querier, open *board.Job) error {
	type attempt struct {
		number int
		used   job.Usage
	}
	attempts, err := all(ctx, q, func(a *attempt) []any { return append(usageColumns(&a.used), &a.number) },
		`SELECT seconds, cost_usd, tokens, number FROM attempts WHERE job_id = $1 AND reported_at = 0`, open.ID)
	for _, a := range attempts {
		if open.Unreported = open.Unreported.Plus(a.used); a.number < open.Attempts {
			open.Superseded = open.Superseded.Plus(a.used)
		}
	}
	return err
}
