package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// leased picks a lease's row, given leaseArgs as the first arguments.
const leased = `kind = $1 AND id = $2 AND number = $3 AND lease_token = $4`

func leaseArgs(lease due.Lease, more ...any) []any {
	return append([]any{lease.Kind, lease.ID, lease.Number, lease.Token}, more...)
}

// fullInstallations are those that have $2 passes under way at $1. Without the
// sum, SQLite would read every row in order to find them grouped.
const fullInstallations = `
	SELECT installation_id + 0 FROM due WHERE lease_until > $1 AND installation_id <> 0
	GROUP BY 1 HAVING count(*) >= $2`

// line is the subjects of one installation and one urgency.
type line struct {
	installation forge.InstallationID
	urgency      urgency
}

// openLines gives the lines that have a subject due at $1 and whose installation
// is not full, most urgent first. It steps through the index from one installation
// to the next, so the backlog of one that is full costs nothing.
var openLines = fmt.Sprintf(`
	WITH RECURSIVE owners (id) AS (
		SELECT min(installation_id) FROM due
		UNION ALL
		SELECT (SELECT min(installation_id) FROM due WHERE installation_id > owners.id) FROM owners WHERE id IS NOT NULL
	), urgencies (priority) AS (VALUES (%d), (%d), (%d))
	SELECT id, priority FROM (
		SELECT o.id, u.priority, (
			SELECT due_at FROM due WHERE installation_id = o.id AND priority = u.priority AND due_at <= $1 AND lease_until <= $1
			ORDER BY due_at LIMIT 1
		) AS since
		FROM owners o, urgencies u WHERE o.id NOT IN (`+fullInstallations+`)
	) AS heads WHERE since IS NOT NULL ORDER BY priority, since, id`, first, prompt, unhurried)

// TakeDue leases the most urgent due subject whose installation has fewer passes
// under way than its share, counting those of every process.
func (s *Store) TakeDue(ctx context.Context, until time.Time, share int) (lease due.Lease, found bool, err error) {
	lines, err := all(ctx, s.reader, func(l *line) []any { return []any{&l.installation, &l.urgency} }, openLines, millis(s.now()), share)
	for _, line := range lines {
		err = s.write(ctx, func(t *tx) (err error) {
			lease, found, err = t.takeFrom(ctx, line, until, share)
			return err
		})
		if found || err != nil {
			break
		}
	}
	return lease, found && err == nil, err
}

// takeFrom finds nothing when another worker has emptied the line, or taken its installation's last place.
func (t *tx) takeFrom(ctx context.Context, line line, until time.Time, share int) (lease due.Lease, found bool, err error) {
	// Workers count again one at a time, since several may have seen the same free place.
	if err := t.exec(ctx, t.lockNumber, line.installation); err != nil {
		return lease, false, err
	}
	into := func(l *due.Lease) []any {
		return []any{&l.Kind, &l.ID, &l.Number, &l.Installation, &l.Failures, &l.RepoName}
	}
	row, err := optional(ctx, t, into, `
		SELECT kind, id, number, installation_id, failures,
			coalesce((SELECT name FROM repos WHERE due.kind = 'card' AND repos.id = due.id), '')
		FROM due
		WHERE installation_id = $3 AND priority = $4 AND due_at <= $1 AND lease_until <= $1 AND $3 NOT IN (`+fullInstallations+`)
		ORDER BY due_at, number LIMIT 1`+t.skipLocked, millis(t.now), share, line.installation, line.urgency)
	if err != nil || row == nil {
		return lease, false, err
	}
	lease = *row
	lease.Token = rand.Text()
	return lease, true, t.exec(ctx, `
		UPDATE due SET lease_token = $4, lease_until = $5, read_generation = generation
		WHERE kind = $1 AND id = $2 AND number = $3`, leaseArgs(lease, millis(until))...)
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
		// What only a timer asks for is unhurried; a failed pass keeps its urgency.
		timed := failures == 0 && again.After(t.now) && lease.Kind != due.KindQueue
		return t.exec(ctx, fmt.Sprintf(`
			UPDATE due SET
				due_at = CASE WHEN generation = read_generation OR ($5 > CAST(0 AS BIGINT) AND $5 < due_at) THEN $5 ELSE due_at END,
				priority = CASE WHEN generation = read_generation AND $7 THEN %d ELSE priority END,
				failures = $6, read_generation = 0, lease_token = '', lease_until = 0
			WHERE `+leased, unhurried), leaseArgs(lease, millis(again), failures, timed)...)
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
		if err := t.lockLease(ctx, lease); err != nil {
			return err
		}
		return change(t)
	})
}

// lockLease fails once the lease is another's.
func (t *tx) lockLease(ctx context.Context, lease due.Lease) error {
	held, err := optional(ctx, t, itself[int], `SELECT 1 FROM due WHERE `+leased+t.forUpdate, leaseArgs(lease)...)
	if err == nil && held == nil {
		return due.ErrLeaseLost
	}
	return err
}

// activity is the earliest time and the latest lease among some due rows.
type activity struct{ dueAt, leaseUntil time.Time }

// goesOn wants a time that was read after the rows. An earlier one would put
// what a pass has just marked in the future.
func (a activity) goesOn(now time.Time) bool {
	return !a.dueAt.IsZero() && !a.dueAt.After(now) || a.leaseUntil.After(now)
}

// Idle reports whether no subject is due now and no pass is under way.
func (s *Store) Idle(ctx context.Context) (bool, error) {
	into := func(a *activity) []any { return []any{timeColumn{&a.dueAt}, timeColumn{&a.leaseUntil}} }
	work, err := one(ctx, s.reader, into, `SELECT min(due_at), max(lease_until) FROM due`)
	return !work.goesOn(s.now()), err
}
