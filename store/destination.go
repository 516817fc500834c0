package store

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/notify"
)

// Destinations' passes count against installations that do not exist. Those that fail
// have their own, so that their timeouts take no place from a card or a sound destination.
const (
	soundDestinations   = -20
	failingDestinations = -21
)

// notifyDelay lets a burst of events cost one pass, and make one message in chat.
const notifyDelay = 2 * time.Second

const selectDestinations = `SELECT id, revision, name, url, secret, settings, progress FROM destinations`

func destinationColumns(d *notify.Destination) []any {
	return []any{&d.ID, &d.Revision, &d.Name, &d.URL, &d.Secret, asJSON(&d.Settings), asJSON(&d.Progress)}
}

// Destinations lists them by name.
func (s *Store) Destinations(ctx context.Context) ([]notify.Destination, error) {
	return all(ctx, s.reader, destinationColumns, selectDestinations+` ORDER BY name`)
}

// Destination is nil for one that has been removed.
func (s *Store) Destination(ctx context.Context, id int64) (*notify.Destination, error) {
	return optional(ctx, s.reader, destinationColumns, selectDestinations+` WHERE id = $1`, id)
}

// AddDestination gives it a random id, so that a pass over one that was removed cannot take it for its own.
func (s *Store) AddDestination(ctx context.Context, d notify.Destination) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.lockEvents(ctx); err != nil {
			return err
		}
		count, err := one(ctx, t, itself[int], `SELECT count(*) FROM destinations`)
		if err != nil {
			return err
		}
		if count >= notify.MaxDestinations {
			return notify.ErrTooMany
		}
		added, err := t.changed(ctx, `
			INSERT INTO destinations (id, name, url, secret, settings, progress, state) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (name) DO NOTHING`, rand.Int64(), d.Name, storable(d.URL), d.Secret, asJSON(&d.Settings), asJSON(&d.Progress), notify.OK)
		if err != nil {
			return err
		}
		if !added {
			return notify.ErrNameTaken
		}
		return t.markDestinations(ctx)
	})
}

// lockEvents holds new events back until the commit. Each is then either in the log
// for the pass that this transaction asks for, or marks the destination itself.
func (t *tx) lockEvents(ctx context.Context) error {
	_, err := t.next(ctx, "events", 0)
	return err
}

// RemoveDestination takes its pending message and its due work with it.
func (s *Store) RemoveDestination(ctx context.Context, id int64) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM due WHERE kind = $1 AND id = $2 AND lease_token = ''`, due.KindDestination, id); err != nil {
			return err
		}
		return t.exec(ctx, `DELETE FROM destinations WHERE id = $1`, id)
	})
}

// SaveProgress stores how far a pass has got.
func (s *Store) SaveProgress(ctx context.Context, lease due.Lease, d notify.Destination) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		state := d.Progress.State()
		current, err := t.changed(ctx, `UPDATE destinations SET progress = $3, state = $4 WHERE id = $1 AND revision = $2`, d.ID, d.Revision, asJSON(&d.Progress), state)
		if err != nil {
			return err
		}
		if !current {
			return notify.ErrChanged
		}
		owner := soundDestinations
		if state != notify.OK {
			owner = failingDestinations
		}
		return t.exec(ctx, `UPDATE due SET installation_id = $5 WHERE `+leased, leaseArgs(lease, owner)...)
	})
}

// ReviseProgress changes a destination's progress from outside its passes.
func (s *Store) ReviseProgress(ctx context.Context, id int64, revise func(*notify.Progress)) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.lockEvents(ctx); err != nil {
			return err
		}
		d, err := optional(ctx, t, destinationColumns, selectDestinations+` WHERE id = $1`+t.forUpdate, id)
		if err != nil || d == nil {
			return err
		}
		revise(&d.Progress)
		err = t.exec(ctx, `UPDATE destinations SET progress = $2, state = $3, revision = revision + 1 WHERE id = $1`, id, asJSON(&d.Progress), d.Progress.State())
		if err != nil {
			return err
		}
		return t.markDestinations(ctx)
	})
}

// markDestinations marks all that have not stopped. Without any, it wakes nothing.
func (t *tx) markDestinations(ctx context.Context) error {
	return t.markSelected(ctx, due.KindDestination, prompt, t.now.Add(notifyDelay), `
		id, 0, CASE WHEN state = $1 THEN CAST($3 AS BIGINT) ELSE CAST($4 AS BIGINT) END FROM destinations WHERE state <> $2`,
		notify.OK, notify.Stopped, soundDestinations, failingDestinations)
}
