package store

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// noteUsage lets no figure fall, as they would with a late call or a restarted runner.
// It also undoes a refundRun that a late claim has caused.
func (t *tx) noteUsage(ctx context.Context, id job.Attempt, kind job.Kind, used job.Usage) error {
	return t.exec(ctx, `
		UPDATE attempts SET seconds = $3, cost_usd = $4, tokens = $5, runs = CASE WHEN $6 THEN 1 ELSE 0 END
		WHERE job_id = $1 AND number = $2 AND seconds <= $3 AND cost_usd <= $4 AND tokens <= $5`,
		id.Job, id.Number, used.Seconds, used.CostUSD, used.Tokens, kind.NeedsCoder())
}

// refundRun takes a dropped attempt off the daily cap if its runner never got it.
// One that has got it renews at once, and so has used some time.
func (t *tx) refundRun(ctx context.Context, id job.Attempt) error {
	return t.exec(ctx, `UPDATE attempts SET runs = 0 WHERE job_id = $1 AND number = $2 AND seconds = 0 AND reported_at = 0`, id.Job, id.Number)
}

func usageColumns(u *job.Usage) []any { return []any{&u.Seconds, &u.CostUSD, &u.Tokens} }

// addUnreported fills in what a job's attempts without a result have used.
func (s *Store) addUnreported(ctx context.Context, open *board.Job) error {
	type attempt struct {
		number int
		used   job.Usage
	}
	attempts, err := all(ctx, s.reader, func(a *attempt) []any { return append(usageColumns(&a.used), &a.number) },
		`SELECT seconds, cost_usd, tokens, number FROM attempts WHERE job_id = $1 AND reported_at = 0`, open.ID)
	for _, a := range attempts {
		if open.Unreported = open.Unreported.Plus(a.used); a.number < open.Attempts {
			open.Superseded = open.Superseded.Plus(a.used)
		}
	}
	return err
}
