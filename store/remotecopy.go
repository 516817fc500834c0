package store

import (
	"context"
	"strings"

	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

func foldedName(card portfolio.Ref) string { return strings.ToLower(string(card.Name())) }

// RemoteCopy gives a remote's card as it was last read, or nil.
func (s *Store) RemoteCopy(ctx context.Context, card portfolio.Ref) (*query.Copy, error) {
	return optional(ctx, s.reader, func(c *query.Copy) []any { return []any{asJSON(&c.Card), timeColumn{&c.ReadAt}} },
		`SELECT doc, read_at FROM remote_cards WHERE card = $1`, foldedName(card))
}

// SaveRemoteCopy keeps a remote's card for an outage. With nil it forgets one.
func (s *Store) SaveRemoteCopy(ctx context.Context, ref portfolio.Ref, card *query.Card) error {
	return s.write(ctx, func(t *tx) error {
		if card == nil {
			return t.exec(ctx, `DELETE FROM remote_cards WHERE card = $1`, foldedName(ref))
		}
		return t.exec(ctx, `
			INSERT INTO remote_cards (card, remote, read_at, doc) SELECT CAST($1 AS TEXT), name, CAST($3 AS BIGINT), CAST($4 AS TEXT) FROM remotes WHERE name = $2
			ON CONFLICT (card) DO UPDATE SET read_at = excluded.read_at, doc = excluded.doc`,
			foldedName(ref), portfolio.RemoteOf(ref.Repo), millis(t.now), asJSON(card))
	})
}
