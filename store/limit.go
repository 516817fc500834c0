package store

import (
	"context"
	"errors"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

const selectRateLimits = `SELECT doc FROM rate_limits WHERE installation_id = $1`

func rateLimitColumns(l *due.RateLimits) []any { return []any{asJSON(l)} }

// RateLimits gives an installation's, which are zero until one has been met.
func (s *Store) RateLimits(ctx context.Context, id forge.InstallationID) (due.RateLimits, error) {
	limits, err := one(ctx, s.reader, rateLimitColumns, selectRateLimits, id)
	if errors.Is(err, ErrNotFound) {
		return limits, nil
	}
	return limits, err
}

// ChangeRateLimits changes an installation's under their row's lock.
func (s *Store) ChangeRateLimits(ctx context.Context, id forge.InstallationID, change func(*due.RateLimits)) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `INSERT INTO rate_limits (installation_id, doc) VALUES ($1, '{}') ON CONFLICT DO NOTHING`, id); err != nil {
			return err
		}
		limits, err := one(ctx, t, rateLimitColumns, selectRateLimits+t.forUpdate, id)
		if err != nil {
			return err
		}
		change(&limits)
		return t.exec(ctx, `UPDATE rate_limits SET doc = $2 WHERE installation_id = $1`, id, asJSON(&limits))
	})
}
