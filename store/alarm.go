package store

import (
	"context"
	"time"
)

// alarmDelay keeps work that is due, but has to wait its turn, from spinning a worker.
const alarmDelay = time.Second

// SetAlarm is for a service that is not resident. It has order arrange a wake-up
// for when there will next be work, unless one is on its way by then. Without
// that check each wake-up would order its own successor, and none would die out.
func (s *Store) SetAlarm(ctx context.Context, order func(ctx context.Context, at time.Time) error) error {
	type times struct{ work, alarm time.Time }
	next, err := one(ctx, s.reader, func(t *times) []any { return []any{timeColumn{&t.work}, timeColumn{&t.alarm}} }, `
		SELECT (SELECT min(CASE WHEN due_at > lease_until THEN due_at ELSE lease_until END) FROM due), value
		FROM counters WHERE name = 'alarm'`)
	if err != nil || next.work.IsZero() {
		return err
	}
	now := s.now()
	at := now.Add(max(next.work.Sub(now), alarmDelay))
	if next.alarm.After(now) && !next.alarm.After(at) {
		return nil
	}
	// Ordered first: a wake-up too many is harmless, and one that is only recorded is not.
	if err := order(ctx, at); err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `UPDATE counters SET value = $1 WHERE name = 'alarm'`, millis(at))
	})
}
