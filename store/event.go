package store

import (
	"context"

	"github.com/drover/drover/app/board"
)

func (t *tx) appendEvents(ctx context.Context, key board.Key, events []board.Event) error {
	if len(events) == 0 {
		return nil
	}
	seq, err := t.next(ctx, "events", len(events))
	if err != nil {
		return err
	}
	for i, event := range events {
		err := t.exec(ctx, `INSERT INTO events (seq, repo_id, number, at, type, actor, detail) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			seq+int64(i), key.Repo, key.Number, millis(event.At), event.Type, string(event.By), storable(event.Detail))
		if err != nil {
			return err
		}
	}
	return nil
}

// History gives a card's latest events, oldest first.
func (s *Store) History(ctx context.Context, key board.Key, limit int) ([]board.Event, error) {
	return all(ctx, s.reader, func(e *board.Event) []any { return []any{timeColumn{&e.At}, &e.Type, &e.By, &e.Detail} }, `
		SELECT at, type, actor, detail FROM (
			SELECT * FROM events WHERE repo_id = $1 AND number = $2 ORDER BY seq DESC LIMIT $3
		) AS latest ORDER BY seq`, key.Repo, key.Number, limit)
}
