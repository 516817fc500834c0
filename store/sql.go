package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// tx is a write transaction.
type tx struct {
	*sql.Tx
	dialect
	now time.Time
	// wakes are signalled once the transaction has committed.
	wakes [topics]bool
}

const (
	deadlockDetected = "40P01"
	maxDeadlocks     = 5
)

// write runs change in a transaction, and again if PostgreSQL picks it as the
// victim of a deadlock.
func (s *Store) write(ctx context.Context, change func(*tx) error) error {
	for deadlocks := 0; ; deadlocks++ {
		err := s.writeOnce(ctx, change)
		if cause, ok := errors.AsType[*pgconn.PgError](err); !ok || cause.Code != deadlockDetected || deadlocks == maxDeadlocks {
			return err
		}
	}
}

func (s *Store) writeOnce(ctx context.Context, change func(*tx) error) error {
	sqlTx, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = sqlTx.Rollback() }()
	t := &tx{Tx: sqlTx, dialect: s.dialect, now: s.now()}
	if err := change(t); err != nil {
		return err
	}
	if err := s.announce(ctx, t); err != nil {
		return err
	}
	if err := sqlTx.Commit(); err != nil {
		return err
	}
	for topic, wake := range t.wakes {
		if wake {
			s.signals[topic].fire()
		}
	}
	return nil
}

// begin passes over the pool's dead connections, of which a restart of
// PostgreSQL can leave any number.
func (s *Store) begin(ctx context.Context) (*sql.Tx, error) {
	for dead := 0; ; dead++ {
		sqlTx, err := s.writer.BeginTx(ctx, nil)
		if _, down := errors.AsType[*pgconn.ConnectError](err); err == nil || down || s.server == nil || dead == maxConnections {
			return sqlTx, err
		}
	}
}

func (t *tx) exec(ctx context.Context, query string, args ...any) error {
	_, err := t.ExecContext(ctx, query, args...)
	return err
}

// changed runs a statement and reports whether it touched a row.
func (t *tx) changed(ctx context.Context, query string, args ...any) (bool, error) {
	result, err := t.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// next takes count numbers from a counter and returns the first. The row stays
// locked until the commit, so numbers follow commit order.
func (t *tx) next(ctx context.Context, counter string, count int) (first int64, err error) {
	err = t.QueryRowContext(ctx, `UPDATE counters SET value = value + $2 WHERE name = $1 RETURNING value`, counter, count).Scan(&first)
	return first - int64(count) + 1, err
}

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// columns lists where the columns of a row go. It is asked once for each query, so
// every column must lie within the row, and not behind a pointer.
type columns[T any] func(row *T) []any

func itself[T any](row *T) []any { return []any{row} }

func each[T any](ctx context.Context, q querier, into columns[T], query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := q.QueryContext(ctx, query, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer func() { _ = rows.Close() }()
		var row T
		targets := into(&row)
		for blank := row; rows.Next(); row = blank {
			if err := rows.Scan(targets...); !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

func all[T any](ctx context.Context, q querier, into columns[T], query string, args ...any) ([]T, error) {
	var rows []T
	for row, err := range each(ctx, q, into, query, args...) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// one returns the first row, or ErrNotFound.
func one[T any](ctx context.Context, q querier, into columns[T], query string, args ...any) (row T, err error) {
	for row, err := range each(ctx, q, into, query, args...) {
		return row, err
	}
	return row, ErrNotFound
}

// optional returns the first row, or nil.
func optional[T any](ctx context.Context, q querier, into columns[T], query string, args ...any) (*T, error) {
	for row, err := range each(ctx, q, into, query, args...) {
		return &row, err
	}
	return nil, nil
}

// jsonColumn reads and writes a value as JSON text.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}

func (c jsonColumn[T]) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), c.value)
}

// timeColumn reads Unix milliseconds, with 0 for the zero time.
type timeColumn struct{ value *time.Time }

func (c timeColumn) Scan(src any) error {
	var ms sql.NullInt64
	if err := ms.Scan(src); err != nil {
		return fmt.Errorf("read a time: %w", err)
	}
	if *c.value = (time.Time{}); ms.Int64 != 0 {
		*c.value = time.UnixMilli(ms.Int64).UTC()
	}
	return nil
}

func millis(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return at.UnixMilli()
}

// storable replaces what PostgreSQL refuses in a text column.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
