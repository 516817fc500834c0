package store

import (
	"context"
	"errors"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Discovery gives the latest for a base branch, or the zero one. With no base it takes any.
func (s *Store) Discovery(ctx context.Context, repo forge.RepoID, base string) (job.Discovery, error) {
	latest, err := one(ctx, s.reader, discoveryColumns,
		`SELECT doc, retried FROM discoveries WHERE repo_id = $1 AND $2 IN (base, '') ORDER BY base LIMIT 1`, repo, base)
	if errors.Is(err, ErrNotFound) {
		return job.Discovery{}, nil
	}
	return latest, err
}

func discoveryColumns(d *job.Discovery) []any { return []any{asJSON(d), &d.Retried} }

// Discover gives an attempt the turn, or stores the discovery that it has made. It does
// neither if the attempt is behind, or if another that is still running has the turn.
func (s *Store) Discover(ctx context.Context, id job.Attempt, call job.DiscoveryCall) (turn job.DiscoveryTurn, err error) {
	err = s.writeFenced(ctx, id, func(t *tx, held board.Job) error {
		turn = job.DiscoveryTurn{}
		repo, base := held.Card.Repo, held.Order.Trunk()
		err := t.exec(ctx, `INSERT INTO discoveries (repo_id, base, doc) VALUES ($1, $2, '{}') ON CONFLICT (repo_id, base) DO NOTHING`, repo, base)
		if err != nil {
			return err
		}
		turn.Latest, err = one(ctx, t, discoveryColumns, `SELECT doc, retried FROM discoveries WHERE repo_id = $1 AND base = $2`+t.forUpdate, repo, base)
		if err != nil || turn.Latest.Number != call.Seen {
			return err
		}
		turn.Granted, err = t.changed(ctx, `
			UPDATE discoveries SET turn_job = $3, turn_attempt = $4
			WHERE repo_id = $1 AND base = $2 AND NOT EXISTS (
				SELECT 1 FROM jobs j WHERE j.id = turn_job AND j.id <> $3 AND j.attempts = turn_attempt AND j.state = 'running')`,
			repo, base, id.Job, id.Number)
		if err != nil || !turn.Granted || call.Made == nil {
			return err
		}
		turn.Latest = *call.Made
		turn.Latest.Number = call.Seen + 1
		turn.Latest.Retried = false
		err = t.exec(ctx, `UPDATE discoveries SET doc = $3, retried = FALSE, turn_job = 0 WHERE repo_id = $1 AND base = $2`, repo, base, asJSON(&turn.Latest))
		if err != nil || !turn.Latest.Asked || turn.Latest.Found == nil {
			return err
		}
		// Runners on which the earlier commands failed have new ones to try.
		return t.retryPreflights(ctx, repo)
	})
	return turn, err
}
