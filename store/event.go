package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

func (t *tx) appendEvents(ctx context.Context, key board.Key, events []board.Event) error {
	if len(events) == 0 {
		return nil
	}
	seq, err := t.numberEvents(ctx, len(events))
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

// numberEvents takes the next places in the log, and wakes all who follow it.
func (t *tx) numberEvents(ctx context.Context, count int) (first int64, err error) {
	t.wakes[eventsAdded] = true
	first, err = t.next(ctx, "events", count)
	if err != nil {
		return 0, err
	}
	return first, t.markDestinations(ctx)
}

// History gives a card's latest events, oldest first.
func (s *Store) History(ctx context.Context, key board.Key, limit int) ([]board.Event, error) {
	return all(ctx, s.reader, func(e *board.Event) []any { return []any{timeColumn{&e.At}, &e.Type, &e.By, &e.Detail} }, `
		SELECT at, type, actor, detail FROM (
			SELECT * FROM events WHERE repo_id = $1 AND number = $2 AND type <> $4 ORDER BY seq DESC LIMIT $3
		) AS latest ORDER BY seq`, key.Repo, key.Number, limit, board.EventCalled)
}

// LastSeq is the number of the newest event. Every event before it has been committed.
func (s *Store) LastSeq(ctx context.Context) (query.Seq, error) {
	return one(ctx, s.reader, itself[query.Seq], `SELECT value FROM counters WHERE name = 'events'`)
}

// Changes lists events across cards, oldest first.
func (s *Store) Changes(ctx context.Context, filter query.ChangeFilter) ([]query.Change, error) {
	condition := `TRUE`
	if filter.Headlines {
		condition = `e.type = 'moved' AND e.detail IN ('done', '` + board.DoneNeedless + `', 'cancelled')`
		for _, headline := range slices.Sorted(maps.Keys(query.Headlines)) {
			condition += fmt.Sprintf(` OR e.type = '%s'`, headline)
		}
	}
	into := func(c *query.Change) []any {
		return []any{&c.Seq, &c.Key.Repo, &c.Key.Number, &c.Repo, &c.Title, &c.Kind, timeColumn{&c.At}, &c.Type, &c.By, &c.Detail}
	}
	onRemotes, args := remoteEventsWithin(filter.RemoteScope, []any{filter.After, filter.UpTo, filter.Limit})
	// The plus has SQLite go by seq, instead of reading each repository's whole history.
	return all(ctx, s.reader, into, `
		SELECT e.seq, e.repo_id, e.number, e.remote_repo, coalesce(s.title, e.remote_title), coalesce(s.kind, e.remote_kind), e.at, e.type, e.actor, e.detail
		FROM events e LEFT JOIN summaries s ON s.repo_id = e.repo_id AND s.number = e.number
		WHERE e.seq > $1 AND e.seq <= $2 AND (+e.repo_id IN `+among(filter.Repos)+` OR `+onRemotes+`) AND (`+condition+`)
		ORDER BY e.seq LIMIT $3`, args...)
}

// EventsAdded is closed when an event is next committed.
func (s *Store) EventsAdded() <-chan struct{} { return s.signals[eventsAdded].next() }

// Cursor is zero for a consumer that has saved none.
func (s *Store) Cursor(ctx context.Context, owner forge.Login, consumer string) (query.Seq, error) {
	seq, err := one(ctx, s.reader, itself[query.Seq], `SELECT seq FROM cursors WHERE owner = $1 AND consumer = $2`, string(owner), consumer)
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	return seq, err
}

// SaveEventCursor stores how far a consumer has read.
func (s *Store) SaveEventCursor(ctx context.Context, owner forge.Login, consumer string, seq query.Seq) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `
			INSERT INTO cursors (owner, consumer, seq) VALUES ($1, $2, $3)
			ON CONFLICT (owner, consumer) DO UPDATE SET seq = excluded.seq`, string(owner), consumer, seq)
	})
}

// record stores an action that no pass records. A key without a number stands
// for a board, and the zero key for the service.
func (t *tx) record(ctx context.Context, key board.Key, event board.Event) error {
	event.At = t.now
	return t.appendEvents(ctx, key, []board.Event{event})
}
