package store

import (
	"context"
	"errors"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/reconcile"
)

func (s *Store) card(ctx context.Context, key board.Key) (board.Card, error) {
	return one(ctx, s.reader, func(c *board.Card) []any { return []any{asJSON(c)} },
		`SELECT doc FROM cards WHERE repo_id = $1 AND number = $2`, key.Repo, key.Number)
}

// FindCard looks a card up as people name it.
func (s *Store) FindCard(ctx context.Context, name board.RepoName, number int) (repo board.Repo, card board.Card, err error) {
	if repo, err = s.FindRepo(ctx, name); err == nil {
		card, err = s.card(ctx, board.Key{Repo: repo.ID, Number: number})
	}
	if errors.Is(err, ErrNotFound) {
		err = query.ErrNoCard
	}
	return repo, card, err
}

// LoadCard gives what a pass over a card starts from.
func (s *Store) LoadCard(ctx context.Context, key board.Key) (stored reconcile.Stored, err error) {
	if stored.Repo, err = one(ctx, s.reader, repoColumns, repoByID, key.Repo); err != nil {
		return stored, err
	}
	if stored.Card, err = s.card(ctx, key); errors.Is(err, ErrNotFound) {
		stored.Card.Key = key
		return stored, nil
	} else if err != nil {
		return stored, err
	}
	stored.Job, err = optional(ctx, s.reader, jobColumns, selectJobs+` WHERE j.repo_id = $1 AND j.number = $2 AND j.`+isOpen, key.Repo, key.Number)
	return stored, err
}

// CommitCard stores a decision: the card, its events and its jobs.
func (s *Store) CommitCard(ctx context.Context, lease due.Lease, decision board.Decision) error {
	card := decision.Card
	var blocked board.BlockClass
	if block := card.Shown().Block; block != nil {
		blocked = block.Class
	}
	return s.writeUnder(ctx, lease, func(t *tx) error {
		err := t.exec(ctx, `
			INSERT INTO cards (repo_id, number, lane, blocked, pull, head, updated_at, doc)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (repo_id, number) DO UPDATE SET
				lane = excluded.lane, blocked = excluded.blocked, pull = excluded.pull, head = excluded.head,
				updated_at = excluded.updated_at, doc = excluded.doc`,
			card.Repo, card.Number, card.Lane, blocked, card.Pull, card.Head, millis(t.now), asJSON(&card))
		if err != nil {
			return err
		}
		if err := t.commitJobs(ctx, decision); err != nil {
			return err
		}
		// Last, because it holds every other card's commit up.
		return t.appendEvents(ctx, card.Key, decision.Events)
	})
}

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
