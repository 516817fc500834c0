package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

const (
	jobFields = `j.id, j.repo_id, j.number, j.state, j.doc, j.heads, j.checkpoints, j.base_head, j.attempts, j.lease_until, j.refusal,
		coalesce(latest.runner_name, ''), latest.result`
	jobTables  = `jobs j LEFT JOIN attempts latest ON latest.job_id = j.id AND latest.number = j.attempts`
	selectJobs = `SELECT ` + jobFields + ` FROM ` + jobTables

	isOpen    = `state IN ('queued', 'running', 'lapsed', 'reported')`
	isWaiting = `state IN ('queued', 'lapsed')`
	// admitted is the zero WaitReason.
	admitted = `'{}'`
)

func jobColumns(j *board.Job) []any {
	return []any{
		&j.ID, &j.Card.Repo, &j.Card.Number, &j.State, asJSON(&j.Order), asJSON(&j.Heads), asJSON(&j.Checkpoints), &j.BaseHead,
		&j.Attempts, timeColumn{&j.LeaseUntil}, asJSON(&j.WaitReason), &j.Runner, asJSON(&j.Result),
	}
}

// commitJobs retires and queues as a decision says, and keeps the open job's
// priority that of its card.
func (t *tx) commitJobs(ctx context.Context, decision board.Decision) error {
	card := decision.Card
	if decision.Retire != 0 {
		t.wakes[jobsRevoked] = true
		retired, err := t.changed(ctx, `
			UPDATE jobs SET state = CASE state WHEN 'reported' THEN 'finished' ELSE 'stopped' END
			WHERE id = $1 AND state = $2`, decision.Retire, decision.RetireFrom)
		if !retired {
			return cmp.Or(err, reconcile.ErrJobMoved)
		}
	}
	if steered := decision.Steered; steered != nil {
		t.wakes[jobsRevoked] = true
		if err := t.exec(ctx, `UPDATE jobs SET doc = $2 WHERE id = $1`, steered.ID, asJSON(&steered.Order)); err != nil {
			return err
		}
	}
	reordered, err := t.changed(ctx, `UPDATE jobs SET priority = $3 WHERE repo_id = $1 AND number = $2 AND priority <> $3 AND `+isOpen,
		card.Repo, card.Number, card.Priority)
	if err != nil {
		return err
	}
	if reordered || decision.Retire != 0 || decision.Queue != nil {
		if err := t.mark(ctx, due.Queue(card.Repo), first); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(decision.Events, board.Event.IsRetry) {
		if err := t.retryBase(ctx, card.Repo); err != nil {
			return err
		}
	}
	if decision.Queue == nil {
		return nil
	}
	if order := decision.Queue.Order; order.Kind == job.Build && !order.OtherBase {
		if err := t.dropOtherPreflights(ctx, card.Repo, order); err != nil {
			return err
		}
	}
	t.wakes[jobsOffered] = true
	_, err = t.queueJob(ctx, card, *decision.Queue)
	return err
}

func (t *tx) queueJob(ctx context.Context, card board.Card, queued board.Job) (job.ID, error) {
	id, err := t.nextJobID(ctx)
	if err != nil {
		return 0, err
	}
	return id, t.exec(ctx, `
		INSERT INTO jobs (id, repo_id, number, kind, state, priority, opened_at, queued_at, heads, checkpoints, base_head, doc)
		VALUES ($1, $2, $3, $4, 'queued', $5, $6, $7, $8, $9, $10, $11)`,
		id, card.Repo, card.Number, queued.Order.Kind, card.Priority, millis(card.OpenedAt), millis(t.now),
		asJSON(&queued.Heads), asJSON(&queued.Checkpoints), queued.BaseHead, asJSON(&queued.Order))
}

// nextJobID keeps the counter up with the clock, so that a store that is restored
// from a backup gives out no id that a runner may still hold.
func (t *tx) nextJobID(ctx context.Context) (id job.ID, err error) {
	err = t.QueryRowContext(ctx, `
		UPDATE counters SET value = CASE WHEN value < $1 THEN $1 ELSE value + 1 END
		WHERE name = 'jobs' RETURNING value`, millis(t.now)).Scan(&id)
	return id, err
}
