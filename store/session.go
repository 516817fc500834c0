package store

import (
	"cmp"
	"context"
	"errors"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/session"
)

// AddSession stores a session unless it exists, and sweeps out those that have expired.
func (s *Store) AddSession(ctx context.Context, added session.Session) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM sessions WHERE expires_at <= $1`, millis(t.now)); err != nil {
			return err
		}
		return t.exec(ctx, `INSERT INTO sessions (hash, expires_at, doc) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			added.Hash, millis(added.ExpiresAt), asJSON(&added))
	})
}

// Session gives the live session with this hash, or session.ErrSignedOut.
func (s *Store) Session(ctx context.Context, hash access.Hash) (session.Session, error) {
	found, err := one(ctx, s.reader, func(row *session.Session) []any { return []any{&row.Hash, asJSON(row)} },
		`SELECT hash, doc FROM sessions WHERE hash = $1 AND expires_at > $2`, hash, millis(s.now()))
	if errors.Is(err, ErrNotFound) {
		err = session.ErrSignedOut
	}
	return found, err
}

// UpdateSession does not bring back a session that has ended.
func (s *Store) UpdateSession(ctx context.Context, updated session.Session) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `UPDATE sessions SET doc = $2 WHERE hash = $1`, updated.Hash, asJSON(&updated))
	})
}

// EndSession returns session.ErrSignedOut to all callers but the first.
func (s *Store) EndSession(ctx context.Context, hash access.Hash) error {
	return s.write(ctx, func(t *tx) error {
		if ended, err := t.changed(ctx, `DELETE FROM sessions WHERE hash = $1`, hash); !ended {
			return cmp.Or(err, session.ErrSignedOut)
		}
		return nil
	})
}

// EndSessions signs everyone out, and voids the operator's links.
func (s *Store) EndSessions(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error { return t.exec(ctx, `DELETE FROM sessions`) })
}
