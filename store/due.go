package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/due"
)

// leased picks a lease's row, given leaseArgs as the first arguments.
const leased = `kind = $1 AND id = $2 AND number = $3 AND lease_token = $4`

func leaseArgs(lease due.Lease, more ...any) []any {
	return append([]any{lease.Kind, lease.ID, lease.Number, lease.Token}, more...)
}

// fullInstallations are those that have $2 passes under way at $1.
const fullInstallations = `
	SELECT installation_id FROM due WHERE lease_until > $1 AND installation_id <> 0
	GROUP BY installation_id HAVING count(*) >= $2`

var errLastPlaceTaken = errors.New("another worker has taken the installation's last place")

// TakeDue leases the most urgent due subject whose installation has fewer passes
// under way than its share, counting those of every process.
func (s *Store) TakeDue(ctx context.Context, until time.Time, share int) (lease due.Lease, found bool, err error) {
	into := func(l *due.Lease) []any {
		return []any{&l.Kind, &l.ID, &l.Number, &l.Installation, &l.Failures, &l.RepoName}
	}
	err = s.write(ctx, func(t *tx) error {
		row, err := optional(ctx, t, into, `
			SELECT kind, id, number, installation_id, failures,
				coalesce((SELECT name FROM repos WHERE due.kind = 'card' AND repos.id = due.id), '')
			FROM due
			WHERE due_at <= $1 AND lease_until <= $1 AND installation_id NOT IN (`+fullInstallations+`)
			ORDER BY priority, due_at, number LIMIT 1`+t.skipLocked, millis(t.now), share)
		if found = row != nil; err != nil || !found {
			return err
		}
		lease = *row
		lease.Token = rand.Text()
		// Workers count again one at a time, since several may have seen the same free place.
		if err := t.exec(ctx, t.lockNumber, lease.Installation); err != nil {
			return err
		}
		taken, err := t.changed(ctx, `
			UPDATE due SET lease_token = $6, lease_until = $7, read_generation = generation
			WHERE kind = $3 AND id = $4 AND number = $5 AND installation_id NOT IN (`+fullInstallations+`)`,
			append([]any{millis(t.now), share}, leaseArgs(lease, millis(until))...)...)
		if !taken {
			return cmp.Or(err, errLastPlaceTaken)
		}
		return err
	})
	if errors.Is(err, errLastPlaceTaken) {
		return s.TakeDue(ctx, until, share)
	}
	return lease, found, err
}

// ExtendDue keeps a lease alive.
func (s *Store) ExtendDue(ctx context.Context, lease due.Lease, until time.Time) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		return t.exec(ctx, `UPDATE due SET lease_until = $5 WHERE `+leased, leaseArgs(lease, millis(until))...)
	})
}

// ReleaseDue ends a pass. It clears only the generation that the pass read, so
// a subject that was marked meanwhile stays due.
func (s *Store) ReleaseDue(ctx context.Context, lease due.Lease, again time.Time, failures int) error {
	return s.writeUnder(ctx, lease, func(t *tx) error {
		if again.IsZero() {
			if err := t.exec(ctx, `DELETE FROM due WHERE generation = read_generation AND `+leased, leaseArgs(lease)...); err != nil {
				return err
			}
		}
		// What only a timer asks for is routine; a failed pass keeps its urgency.
		timed := failures == 0 && again.After(t.now) && lease.Kind != due.KindQueue
		return t.exec(ctx, fmt.Sprintf(`
			UPDATE due SET
				due_at = CASE WHEN generation = read_generation OR ($5 > CAST(0 AS BIGINT) AND $5 < due_at) THEN $5 ELSE due_at END,
				priority = CASE WHEN generation = read_generation AND $7 THEN %d ELSE priority END,
				failures = $6, read_generation = 0, lease_token = '', lease_until = 0
			WHERE `+leased, routine), leaseArgs(lease, millis(again), failures, timed)...)
	})
}

// NextDue is the next time after now at which a subject falls due, or zero.
func (s *Store) NextDue(ctx context.Context) (time.Time, error) {
	return one(ctx, s.reader, func(at *time.Time) []any { return []any{timeColumn{at}} }, `
		SELECT min(at) FROM (
			SELECT min(due_at) AS at FROM due WHERE due_at > $1
			UNION ALL
			SELECT min(lease_until) FROM due WHERE lease_until > $1
		) AS times`, millis(s.now()))
}

// writeUnder is write for a pass: it changes nothing once the lease is another's.
func (s *Store) writeUnder(ctx context.Context, lease due.Lease, change func(*tx) error) error {
	return s.write(ctx, func(t *tx) error {
		held, err := optional(ctx, t, itself[int], `SELECT 1 FROM due WHERE `+leased+t.forUpdate, leaseArgs(lease)...)
		if err != nil {
			return err
		}
		if held == nil {
			return due.ErrLeaseLost
		}
		return change(t)
	})
}

// Idle reports whether no subject is due now and no pass is under way.
func (s *Store) Idle(ctx context.Context) (bool, error) {
	busy, err := optional(ctx, s.reader, itself[int], `SELECT 1 FROM due WHERE due_at <= $1 OR lease_until > $1 LIMIT 1`, millis(s.now()))
	return busy == nil, err
}
