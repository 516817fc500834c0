package store

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/federation"
	"github.com/drover/drover/app/query"
)

// LoadRemote gives what a pass over a remote starts from, or nil.
func (s *Store) LoadRemote(ctx context.Context, id int64) (*federation.Peer, error) {
	into := func(p *federation.Peer) []any {
		return append(endpointColumns(&p.Endpoint), timeColumn{&p.SeenAt}, asJSON(&p.Position))
	}
	peer, err := optional(ctx, s.reader, into, `SELECT `+endpointFields+`, seen_at, event_position FROM remotes WHERE id = $1`, id)
	if err != nil || peer == nil {
		return nil, err
	}
	peer.Self, err = s.Identity(ctx)
	if err != nil {
		return nil, err
	}
	waiting, err := waitingFor(ctx, s.reader, peer.Name)
	peer.Outbox = slices.DeleteFunc(waiting, func(out commands.Outgoing) bool { return out.State == commands.Planned && out.Checked })
	return peer, err
}

// Identity is a random number that this store keeps for good. It is made at its first use.
func (s *Store) Identity(ctx context.Context) (int64, error) {
	const read = `SELECT value FROM counters WHERE name = 'identity'`
	known, err := optional(ctx, s.reader, itself[int64], read)
	if err == nil && known == nil {
		err = s.write(ctx, func(t *tx) error {
			return t.exec(ctx, `INSERT INTO counters (name, value) VALUES ('identity', $1) ON CONFLICT DO NOTHING`, rand.Int64())
		})
	}
	if err != nil {
		return 0, err
	}
	return one(ctx, s.reader, itself[int64], read)
}

// isCurrent is false once a pass's remote has been removed, or given a new address or token.
func (t *tx) isCurrent(ctx context.Context, lease due.Lease) (bool, error) {
	found, err := optional(ctx, t, itself[int], `SELECT 1 FROM remotes WHERE id = $1`, lease.ID)
	return found != nil, err
}

// AwaitedOn lists a remote's cards that links wait for.
func (s *Store) AwaitedOn(ctx context.Context, remote string) ([]federation.Awaited, error) {
	return awaited(ctx, s.reader, remote)
}

func awaited(ctx context.Context, q querier, remote string) ([]federation.Awaited, error) {
	return all(ctx, q, func(a *federation.Awaited) []any { return []any{&a.Repo, &a.Number, &a.Unseen} }, `
		SELECT on_name, on_number, min(length(seen)) = 0 FROM edges
		WHERE origin = $1 AND ended_at = 0 AND on_number > 0 AND `+awaitsRemote+` GROUP BY on_name, on_number`, board.FromLink, remote)
}

// awaitsRemote picks the links that still wait for the remote whose name is $2.
const awaitsRemote = `on_repo_id = 0 AND on_name LIKE CAST($2 AS TEXT) || ':%' AND seen <> 'done' AND NOT removed`

// setOutage stores why a remote is down, or that it is up, and records an event if that is news.
func (t *tx) setOutage(ctx context.Context, lease due.Lease, name string, outage query.Outage) (current bool, err error) {
	type state struct {
		outage query.Outage
		seen   bool
	}
	was, err := optional(ctx, t, func(s *state) []any { return []any{&s.outage, &s.seen} },
		`SELECT problem, seen_at <> 0 FROM remotes WHERE id = $1`+t.forUpdate, lease.ID)
	if err != nil || was == nil {
		return false, err
	}
	if err := t.exec(ctx, `UPDATE remotes SET problem = $2 WHERE id = $1`, lease.ID, storable(string(outage))); err != nil {
		return false, err
	}
	// Whoever adds a remote is told whether it answers, so that is no news. A refused token is,
	// since the remote may have been down when it was added.
	if outage.Event() == was.outage.Event() || !was.seen && outage != query.TokenRefused {
		return true, nil
	}
	return true, t.record(ctx, board.Key{}, board.Event{Type: outage.Event(), Detail: name})
}

// SaveOutage records that a remote is down, and tells what waits for it.
func (s *Store) SaveOutage(ctx context.Context, lease due.Lease, name string, outage query.Outage) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if err := t.lockLinks(ctx); err != nil {
			return err
		}
		current, err := t.setOutage(ctx, lease, name, outage)
		if err != nil || !current {
			return err
		}
		if outage == query.TokenRefused {
			if err := t.forgetCopies(ctx, name); err != nil {
				return err
			}
		}
		if err := t.tellHeld(ctx, name, outage); err != nil {
			return err
		}
		// A dispatch that has failed, or is only planned, does not wait for the remote.
		return t.resight(ctx, board.BlockerUnreadable,
			awaitsRemote+` AND (on_number > 0 OR -on_number IN (SELECT id FROM outbox WHERE state = 'pending'))`, name)
	})
}

// keptFor is how long a copy of a card outlives its last reading, and a command's outcome the command.
const keptFor = 30 * 24 * time.Hour

// SaveSurvey stores how a remote's boards stand.
func (s *Store) SaveSurvey(ctx context.Context, lease due.Lease, name string, survey federation.Survey) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		current, err := t.setOutage(ctx, lease, name, "")
		if err != nil || !current {
			return err
		}
		if err := t.exec(ctx, `UPDATE remotes SET seen_at = $2, snapshot = $3 WHERE id = $1`, lease.ID, millis(t.now), asJSON(&survey.Snapshot)); err != nil {
			return err
		}
		for card, state := range survey.States {
			if err := t.resight(ctx, state, `on_repo_id = 0 AND on_name = $2 AND on_number = $3`, card.Repo, card.Number); err != nil {
				return err
			}
		}
		if err := t.resight(ctx, "", awaitsRemote+` AND on_number < 0 AND seen = $3`, name, board.BlockerUnreadable); err != nil {
			return err
		}
		cutoff := millis(t.now.Add(-keptFor))
		if err := t.exec(ctx, `DELETE FROM remote_cards WHERE remote = $1 AND read_at < $2`, name, cutoff); err != nil {
			return err
		}
		// Only a dispatch has a title. Its row stays, as a filing's does, since its key is its name.
		return t.exec(ctx, `DELETE FROM outbox WHERE remote = $1 AND made_at < $2 AND title = '' AND NOT `+isUnsettled, name, cutoff)
	})
}
