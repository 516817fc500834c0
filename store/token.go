package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/drover/drover/app/access"
)

const selectTokens = `SELECT hash, name, role, scope, created_at, revoked_at FROM tokens`

func tokenColumns(t *access.Token) []any {
	return []any{&t.Hash, &t.Name, &t.Role, asJSON(&t.Scope), timeColumn{&t.CreatedAt}, timeColumn{&t.RevokedAt}}
}

// AddToken stores a token, unless a live one has its name.
func (s *Store) AddToken(ctx context.Context, token access.Token) error {
	return s.write(ctx, func(t *tx) error {
		added, err := t.changed(ctx, `
			INSERT INTO tokens (hash, name, role, scope, created_at) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT DO NOTHING`, token.Hash, token.Name, token.Role, asJSON(&token.Scope), millis(token.CreatedAt))
		if err == nil && !added {
			return fmt.Errorf("a token named %q exists; revoke it, or choose another name", token.Name)
		}
		return err
	})
}

// Token gives the live token with this hash, or access.ErrUnknownToken.
func (s *Store) Token(ctx context.Context, hash access.Hash) (access.Token, error) {
	return liveToken(ctx, s.reader, hash)
}

func liveToken(ctx context.Context, q querier, hash access.Hash) (access.Token, error) {
	token, err := one(ctx, q, tokenColumns, selectTokens+` WHERE hash = $1 AND revoked_at = 0`, hash)
	if errors.Is(err, ErrNotFound) {
		return token, access.ErrUnknownToken
	}
	return token, err
}

// Tokens lists every token, revoked ones too, oldest first.
func (s *Store) Tokens(ctx context.Context) ([]access.Token, error) {
	return all(ctx, s.reader, tokenColumns, selectTokens+` ORDER BY created_at, name`)
}

// RevokeToken revokes the live token of this name, or returns ErrNotFound. The
// jobs of its runners are offered to others at once.
func (s *Store) RevokeToken(ctx context.Context, name string) error {
	return s.write(ctx, func(t *tx) error {
		hash, err := one(ctx, t, itself[access.Hash],
			`UPDATE tokens SET revoked_at = $2 WHERE name = $1 AND revoked_at = 0 RETURNING hash`, name, millis(t.now))
		if err != nil {
			return err
		}
		held, err := all(ctx, t, jobColumns, selectJobs+` WHERE j.state IN ('running', 'lapsed') AND latest.token_hash = $1`, hash)
		if err != nil {
			return err
		}
		for _, orphan := range held {
			if err := t.offerAgain(ctx, orphan); err != nil {
				return err
			}
		}
		return nil
	})
}
