package store

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

// Remotes lists the remotes by name, as they were last seen.
func (s *Store) Remotes(ctx context.Context) ([]query.Remote, error) {
	into := func(r *query.Remote) []any {
		return []any{&r.Name, &r.URL, &r.Up, &r.TokenRefused, timeColumn{&r.SeenAt}, &r.Problem, asJSON(&r.Snapshot)}
	}
	return all(ctx, s.reader, into,
		`SELECT name, url, seen_at <> 0 AND problem = '', problem = $1, seen_at, problem, snapshot FROM remotes ORDER BY name`, query.TokenRefused)
}

// SaveRemote adds a remote, or replaces the address and the token of one.
func (s *Store) SaveRemote(ctx context.Context, remote commands.CheckedRemote, by forge.Login) error {
	return s.write(ctx, func(t *tx) error {
		id, err := t.next(ctx, "remotes", 1)
		if err != nil {
			return err
		}
		// With a new id, a pass that is under way with the old settings stores nothing.
		err = t.exec(ctx, `
			INSERT INTO remotes (id, name, url, token, snapshot) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (name) DO UPDATE SET id = excluded.id, url = excluded.url, token = excluded.token, snapshot = excluded.snapshot, seen_at = 0, problem = ''`,
			id, remote.Name, remote.URL, remote.Token, asJSON(&remote.Snapshot))
		if err != nil {
			return err
		}
		if remote.Narrowed {
			if err := t.forgetCopies(ctx, remote.Name); err != nil {
				return err
			}
		}
		if err := t.markRemote(ctx, remote.Name); err != nil {
			return err
		}
		return t.record(ctx, board.Key{}, board.Event{Type: board.EventRemoteAdded, By: by, Detail: remote.Name})
	})
}

// forgetCopies keeps what one token has read from being shown under a narrower one, or under none.
func (t *tx) forgetCopies(ctx context.Context, remote string) error {
	return t.exec(ctx, `DELETE FROM remote_cards WHERE remote = $1`, remote)
}

// markRemote puts all remotes under one installation that does not exist, so
// that together they never hold more passes than one installation may.
func (t *tx) markRemote(ctx context.Context, name string) error {
	return t.markSelected(ctx, due.KindRemote, prompt, t.now, `id, 0, -1 FROM remotes WHERE name = $1`, name)
}

// RemoveRemote forgets a remote, unless a link or a dispatch would be left waiting for ever.
// Its events stay in the log.
func (s *Store) RemoveRemote(ctx context.Context, name string, by forge.Login) (found bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		if err := t.lockLinks(ctx); err != nil {
			return err
		}
		found, err = t.changed(ctx, `DELETE FROM remotes WHERE name = $1`, storable(name))
		if err != nil || !found {
			return err
		}
		cards, err := awaited(ctx, t, name)
		if err != nil {
			return err
		}
		if len(cards) > 0 {
			return query.Conflict.Errorf("a card still waits for %s; remove the links to this remote first", cards[0].IssueRef)
		}
		if err := t.emptyOutbox(ctx, name); err != nil {
			return err
		}
		if err := t.forgetCards(ctx, name); err != nil {
			return err
		}
		return t.record(ctx, board.Key{}, board.Event{Type: board.EventRemoteRemoved, By: by, Detail: name})
	})
	return found, err
}

// forgetCards drops all that names a remote's card by its number, which means another issue on
// the next Drover to get the name. A dispatch that is sent to the same one again is known there.
func (t *tx) forgetCards(ctx context.Context, remote string) error {
	for _, statement := range []string{
		`DELETE FROM edges WHERE origin = 'link' AND on_repo_id = 0 AND on_number > 0 AND on_name LIKE CAST($1 AS TEXT) || ':%'`,
		`DELETE FROM edges WHERE repo_id = 0 AND -number IN (SELECT id FROM outbox WHERE remote = $1 AND state = 'delivered')`,
		`DELETE FROM outbox WHERE remote = $1 AND state = 'delivered'`,
	} {
		if err := t.exec(ctx, statement, remote); err != nil {
			return err
		}
	}
	return t.forgetCopies(ctx, remote)
}

func (t *tx) emptyOutbox(ctx context.Context, remote string) error {
	waiting, err := waitingFor(ctx, t, remote)
	if err != nil {
		return err
	}
	for _, out := range waiting {
		if out.IsDispatch() {
			return query.Conflict.Errorf("a dispatch still waits for this remote; withdraw it first with `drover card %s cancel`", out.Card().Name())
		}
		if err := t.failOutgoing(ctx, out, "The remote was removed before it confirmed the command."); err != nil {
			return err
		}
	}
	return nil
}

const (
	endpointFields  = `name, url, token, problem`
	selectEndpoints = `SELECT ` + endpointFields + ` FROM remotes`
)

func endpointColumns(e *query.Endpoint) []any { return []any{&e.Name, &e.URL, &e.Token, &e.Outage} }

// FindRemote gives nil when there is none of that name.
func (s *Store) FindRemote(ctx context.Context, name string) (*query.Endpoint, error) {
	return optional(ctx, s.reader, endpointColumns, selectEndpoints+` WHERE name = $1`, storable(name))
}

// OutageOf says why the last pass over a remote has failed, if it has.
func (s *Store) OutageOf(ctx context.Context, name string) (query.Outage, error) {
	remote, err := s.FindRemote(ctx, name)
	if err != nil || remote == nil {
		return "", err
	}
	return remote.Outage, nil
}
