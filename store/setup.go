package store

import (
	"context"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/setup"
)

const insertToken = `INSERT INTO tokens (hash, name, role, scope, created_at) VALUES ($1, $2, $3, $4, $5)`

func tokenArgs(t access.Token) []any {
	return []any{t.Hash, t.Name, t.Role, asJSON(&t.Scope), millis(t.CreatedAt)}
}

// AddSetupLink stores a link, or renews it. One that was revoked stays so.
func (s *Store) AddSetupLink(ctx context.Context, link access.Token) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, insertToken+` ON CONFLICT DO NOTHING`, tokenArgs(link)...); err != nil {
			return err
		}
		return t.exec(ctx, `UPDATE tokens SET created_at = $2 WHERE hash = $1`, link.Hash, millis(link.CreatedAt))
	})
}

// SetupLinks lists the links that are not revoked.
func (s *Store) SetupLinks(ctx context.Context) ([]access.Token, error) {
	return all(ctx, s.reader, tokenColumns, selectTokens+` WHERE role = $1 AND revoked_at = 0`, setup.LinkRole)
}

// CloseSetup removes every link.
func (s *Store) CloseSetup(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error { return t.exec(ctx, `DELETE FROM tokens WHERE role = $1`, setup.LinkRole) })
}
