package store

import (
	"context"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

// saveEdges copies a card's blocker snapshots to where plans read them.
func (t *tx) saveEdges(ctx context.Context, was, card board.Card) error {
	if was.Lane != card.Lane {
		if err := t.exec(ctx, `UPDATE edges SET on_lane = $3 WHERE on_repo_id = $1 AND on_number = $2`, card.Repo, card.Number, card.Lane); err != nil {
			return err
		}
	}
	resighted := !slices.Equal(was.BlockerSnapshots, card.BlockerSnapshots)
	if resighted {
		if err := t.exec(ctx, `DELETE FROM edges WHERE repo_id = $1 AND number = $2 AND origin <> 'link'`, card.Repo, card.Number); err != nil {
			return err
		}
		for _, on := range card.BlockerSnapshots {
			err := t.exec(ctx, `
				INSERT INTO edges (repo_id, number, origin, on_repo_id, on_number, on_name, seen, on_lane)
				VALUES ($1, $2, $3, $4, $5, $6, $7, `+t.laneOf("$4", "$5")+`) ON CONFLICT DO NOTHING`,
				card.Repo, card.Number, on.Origin, on.Repo, on.Number, storable(string(on.Name)), on.State)
			if err != nil {
				return err
			}
		}
	}
	if !resighted && was.Lane != "" && was.Lane.Finished() == card.Lane.Finished() {
		return nil
	}
	var ended time.Time
	if card.Lane.Finished() {
		ended = t.now
	}
	return t.exec(ctx, `UPDATE edges SET ended_at = $3 WHERE repo_id = $1 AND number = $2`, card.Repo, card.Number, millis(ended))
}

// laneOf is a card's lane in SQL. It locks the card, so that a move either comes
// before a new edge or finds it.
func (t *tx) laneOf(repo, number string) string {
	return `coalesce((SELECT lane FROM summaries WHERE repo_id = ` + repo + ` AND number = ` + number + t.forUpdate + `), '')`
}

// selectWaits is followed by a condition on e, and orderWaits, which is an index's order.
const (
	selectWaits = `
		SELECT e.repo_id, e.number, coalesce(a.lane, ''), coalesce(a.title, ''), e.on_repo_id, e.on_number, e.on_name, e.origin, e.seen
		FROM edges e LEFT JOIN summaries a ON a.repo_id = e.repo_id AND a.number = e.number
		WHERE NOT e.removed AND `
	orderWaits = ` ORDER BY e.ended_at, e.repo_id, e.number, e.origin, e.on_repo_id, e.on_number`
)

func waitColumns(w *query.Wait) []any {
	return []any{&w.From.Repo, &w.From.Number, &w.From.Lane, &w.From.Title, &w.On.Repo, &w.On.Number, &w.OnName, &w.Origin, &w.Seen}
}

// describeBlockers gives them their lanes and titles. It looks up only those that
// wait for nothing themselves, where a join would look one up for every edge.
func (s *Store) describeBlockers(ctx context.Context, waits []query.Wait) error {
	parties := make(map[board.Key]*query.Party, len(waits))
	for i := range waits {
		parties[waits[i].From.Key] = &waits[i].From
	}
	var unread []board.Key
	for i := range waits {
		if on := &waits[i].On; parties[on.Key] == nil {
			parties[on.Key], unread = on, append(unread, on.Key)
		}
	}
	rows, err := s.RowsOf(ctx, unread)
	for _, row := range rows {
		party := parties[board.Key{Repo: row.RepoID, Number: row.Number}]
		party.Lane, party.Title = row.Lane, row.Title
	}
	for i := range waits {
		waits[i].On = *parties[waits[i].On.Key]
	}
	return err
}

// Waits lists the edges of the cards that are unfinished, or were until endedSince.
func (s *Store) Waits(ctx context.Context, repos []forge.RepoID, endedSince time.Time) ([]query.Wait, error) {
	within := ` AND +e.repo_id IN ` + among(repos) + orderWaits
	waits, err := all(ctx, s.reader, waitColumns, selectWaits+`e.ended_at = 0`+within)
	if err != nil {
		return nil, err
	}
	finished, err := all(ctx, s.reader, waitColumns, selectWaits+`e.ended_at > $1`+within, millis(endedSince))
	if err != nil {
		return nil, err
	}
	waits = append(waits, finished...)
	return waits, s.describeBlockers(ctx, waits)
}

// BareWaits lists the edges of unfinished cards, with only what judges their states.
func (s *Store) BareWaits(ctx context.Context, repos []forge.RepoID) ([]query.Wait, error) {
	into := func(w *query.Wait) []any {
		return []any{&w.From.Repo, &w.From.Number, &w.On.Repo, &w.On.Number, &w.On.Lane, &w.OnName, &w.Seen}
	}
	return all(ctx, s.reader, into, `
		SELECT e.repo_id, e.number, e.on_repo_id, e.on_number, e.on_lane, e.on_name, e.seen FROM edges e
		WHERE NOT e.removed AND e.ended_at = 0 AND +e.repo_id IN `+among(repos)+orderWaits)
}

// WaitsAround lists the edges from a card and to it.
func (s *Store) WaitsAround(ctx context.Context, card board.Key) ([]query.Wait, error) {
	waits, err := all(ctx, s.reader, waitColumns,
		selectWaits+`(e.repo_id = $1 AND e.number = $2 OR e.on_repo_id = $1 AND e.on_number = $2)`+orderWaits, card.Repo, card.Number)
	if err != nil {
		return nil, err
	}
	return waits, s.describeBlockers(ctx, waits)
}

// Unfiled lists the cards whose issues have yet to be created, or never will be.
func (s *Store) Unfiled(ctx context.Context) ([]query.Unfiled, error) {
	return all(ctx, s.reader, func(u *query.Unfiled) []any { return []any{&u.Repo, &u.Number, &u.Lane, &u.Title, &u.Name, &u.Remote} }, `
		SELECT repo_id, -id, CASE WHEN state IN ('planned', 'pending') THEN 'planned' ELSE 'cancelled' END, title, key, ''
		FROM filings WHERE number = 0
		UNION ALL
		SELECT 0, -id, CASE WHEN `+isUnsettled+` THEN 'planned' ELSE 'cancelled' END, title, key, repo
		FROM outbox WHERE number = 0`)
}
