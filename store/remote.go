package store

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/reconcile"
)

// Remotes lists the remotes by name, as they were last seen.
func (s *Store) Remotes(ctx context.Context) ([]query.Remote, error) {
	into := func(r *query.Remote) []any {
		return []any{&r.Name, &r.URL, &r.Up, timeColumn{&r.SeenAt}, &r.Problem, asJSON(&r.Snapshot)}
	}
	return all(ctx, s.reader, into, `SELECT name, url, seen_at <> 0 AND problem = '', seen_at, problem, snapshot FROM remotes ORDER BY name`)
}

// SaveRemote adds a remote, or replaces the address and the token of one.
func (s *Store) SaveRemote(ctx context.Context, remote commands.NewRemote, by forge.Login) error {
	return s.write(ctx, func(t *tx) error {
		id, err := t.next(ctx, "remotes", 1)
		if err != nil {
			return err
		}
		// With a new id, a pass that is under way with the old settings stores nothing.
		err = t.exec(ctx, `
			INSERT INTO remotes (id, name, url, token) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO UPDATE SET id = excluded.id, url = excluded.url, token = excluded.token, seen_at = 0, problem = ''`,
			id, remote.Name, remote.URL, remote.Token)
		if err != nil {
			return err
		}
		if err := t.markRemote(ctx, remote.Name); err != nil {
			return err
		}
		return t.record(ctx, board.Key{}, board.Event{Type: board.EventRemoteAdded, By: by, Detail: remote.Name})
	})
}

// markRemote puts all remotes under one installation that does not exist, so
// that together they never hold more passes than one installation may.
func (t *tx) markRemote(ctx context.Context, name string) error {
	return t.markSelected(ctx, due.KindRemote, prompt, t.now, `id, 0, -1 FROM remotes WHERE name = $1`, name)
}

// awaitsRemote picks the links that still wait for the remote whose name is $2.
const awaitsRemote = `on_repo_id = 0 AND on_name LIKE CAST($2 AS TEXT) || ':%' AND seen <> 'done' AND NOT removed`

func awaited(ctx context.Context, q querier, remote string) ([]forge.IssueRef, error) {
	return all(ctx, q, func(r *forge.IssueRef) []any { return []any{&r.Repo, &r.Number} },
		`SELECT DISTINCT on_name, on_number FROM edges WHERE origin = $1 AND ended_at = 0 AND `+awaitsRemote, board.FromLink, remote)
}

// RemoveRemote forgets a remote, unless a link would be left waiting for ever.
func (s *Store) RemoveRemote(ctx context.Context, name string, by forge.Login) (found bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		if found, err = t.changed(ctx, `DELETE FROM remotes WHERE name = $1`, storable(name)); err != nil || !found {
			return err
		}
		if cards, err := awaited(ctx, t, name); err != nil {
			return err
		} else if len(cards) > 0 {
			return query.Conflict.Errorf("a card still waits for %s; remove the links to this remote first", cards[0])
		}
		return t.record(ctx, board.Key{}, board.Event{Type: board.EventRemoteRemoved, By: by, Detail: name})
	})
	return found, err
}

// LoadRemote gives what a pass over a remote starts from, or nil.
func (s *Store) LoadRemote(ctx context.Context, id int64) (*reconcile.Peer, error) {
	peer, err := optional(ctx, s.reader, func(p *reconcile.Peer) []any { return []any{&p.Name, &p.URL, &p.Token} },
		`SELECT name, url, token FROM remotes WHERE id = $1`, id)
	if err == nil && peer != nil {
		peer.Awaited, err = awaited(ctx, s.reader, peer.Name)
	}
	return peer, err
}

// SaveRemoteSnapshot stores what a pass has learnt of a remote.
func (s *Store) SaveRemoteSnapshot(ctx context.Context, lease due.Lease, peer reconcile.Peer, seen reconcile.RemoteSnapshot) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if seen.Problem != "" {
			if current, err := t.changed(ctx, `UPDATE remotes SET problem = $2 WHERE id = $1`, lease.ID, storable(seen.Problem)); err != nil || !current {
				return err
			}
			return t.resight(ctx, board.BlockerUnreadable, awaitsRemote, peer.Name)
		}
		current, err := t.changed(ctx, `UPDATE remotes SET problem = '', seen_at = $2, snapshot = $3 WHERE id = $1`, lease.ID, millis(t.now), asJSON(&seen.Snapshot))
		if err != nil || !current {
			return err
		}
		for card, state := range seen.States {
			if err := t.resight(ctx, state, `on_repo_id = 0 AND on_name = $2 AND on_number = $3`, card.Repo, card.Number); err != nil {
				return err
			}
		}
		return nil
	})
}
