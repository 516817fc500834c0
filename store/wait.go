package store

import (
	"context"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
)

// Peek gives an issue's card and repository, each nil if it is not stored.
func (s *Store) Peek(ctx context.Context, key board.Key) (*board.Repo, *board.Card, error) {
	repo, err := optional(ctx, s.reader, repoColumns, repoByID, key.Repo)
	if err != nil || repo == nil {
		return nil, nil, err
	}
	card, err := optional(ctx, s.reader, cardColumns, selectCard, key.Repo, key.Number)
	return repo, card, err
}

// saveWaits indexes a card's blockers, so that their changes find it.
func (t *tx) saveWaits(ctx context.Context, was, card board.Card) error {
	if slices.Equal(was.WaitsFor, card.WaitsFor) {
		return nil
	}
	if err := t.exec(ctx, `DELETE FROM waits WHERE repo_id = $1 AND number = $2`, card.Repo, card.Number); err != nil {
		return err
	}
	for _, blocker := range card.WaitsFor {
		err := t.exec(ctx, `INSERT INTO waits (repo_id, number, on_repo_id, on_number) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			card.Repo, card.Number, blocker.Repo, blocker.Number)
		if err != nil {
			return err
		}
	}
	if len(card.WaitsFor) == 0 {
		return nil
	}
	// A blocker that finished between the card's read and this row told nobody.
	return t.markSelected(ctx, due.KindCard, unhurried, t.now.Add(checkDelay), `id, CAST($2 AS BIGINT), installation_id FROM repos WHERE id = $1`, card.Repo, card.Number)
}
