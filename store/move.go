package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	sqlitedriver "modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"
)

// Moved says how many rows each table had.
type Moved map[string]int64

// Move copies every table of a SQLite store into an unused PostgreSQL database,
// in one transaction. It refuses a store that another process has open, since
// what that went on to write would be left behind.
func Move(ctx context.Context, path, to string) (Moved, error) {
	if !strings.Contains(to, "://") {
		return nil, errors.New("the new store needs a URL, such as postgres://drover@db.example.com/drover")
	}
	target, err := New(to, time.Now)
	if err != nil {
		return nil, err
	}
	defer target.Close()
	source, err := Open(ctx, path, time.Now)
	if err != nil {
		return nil, err
	}
	if err := source.Close(); err != nil {
		return nil, err
	}
	file := openFile(source.file, "locking_mode(EXCLUSIVE)")
	defer file.Close()
	from, err := file.BeginTx(ctx, nil)
	if failure, ok := errors.AsType[*sqlitedriver.Error](err); ok && failure.Code() == sqlitecodes.SQLITE_BUSY {
		return nil, fmt.Errorf("%s is in use; stop 'drover serve' first", path)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = from.Rollback() }()

	if err := target.Migrate(ctx); err != nil {
		return nil, fmt.Errorf("open the new store: %w", err)
	}
	conn, err := pgx.ConnectConfig(ctx, target.server)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	moved := Moved{}
	return moved, pgx.BeginFunc(ctx, conn, func(into pgx.Tx) error {
		tables, err := tablesInOrder(ctx, from)
		if err != nil {
			return err
		}
		if err := makeRoom(ctx, into, tables); err != nil {
			return err
		}
		for _, table := range tables {
			if moved[table], err = copyTable(ctx, from, into, table); err != nil {
				return fmt.Errorf("copy %s: %w", table, err)
			}
		}
		return nil
	})
}

// tablesInOrder lists a SQLite store's tables, each after those that it refers to.
func tablesInOrder(ctx context.Context, q querier) ([]string, error) {
	type reference struct{ table, to string }
	references, err := all(ctx, q, func(r *reference) []any { return []any{&r.table, &r.to} }, `
		SELECT t.name, coalesce(k."table", t.name) FROM sqlite_schema t LEFT JOIN pragma_foreign_key_list(t.name) k
		WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' AND t.name <> $1`, versionTable)
	parents := map[string][]string{}
	for _, r := range references {
		parents[r.table] = append(parents[r.table], r.to)
	}
	var ordered []string
	var visit func(tables []string)
	visit = func(tables []string) {
		for _, table := range tables {
			if first, unvisited := parents[table]; unvisited {
				delete(parents, table)
				visit(first)
				ordered = append(ordered, table)
			}
		}
	}
	visit(slices.Sorted(maps.Keys(parents)))
	return ordered, err
}

// makeRoom removes the rows that migrations make, and refuses a store with others.
func makeRoom(ctx context.Context, into pgx.Tx, tables []string) error {
	dir, err := os.MkdirTemp("", "drover-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	unused, err := Open(ctx, filepath.Join(dir, "unused.db"), time.Now)
	if err != nil {
		return err
	}
	defer unused.Close()

	for _, table := range slices.Backward(tables) {
		name := pgx.Identifier{table}.Sanitize()
		seeded, err := one(ctx, unused.reader, itself[int64], `SELECT count(*) FROM `+name)
		if err != nil {
			return err
		}
		removed, err := into.Exec(ctx, `LOCK TABLE `+name+`; DELETE FROM `+name)
		if err != nil {
			return err
		}
		if removed.RowsAffected() > seeded {
			return fmt.Errorf("the new store is in use already (its table %s has rows); give the URL of an empty database", table)
		}
	}
	return nil
}

func copyTable(ctx context.Context, from *sql.Tx, into pgx.Tx, table string) (int64, error) {
	name := pgx.Identifier{table}
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+name.Sanitize())
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	var names []string
	var cells []any
	for _, column := range columns {
		names, cells = append(names, column.Name()), append(cells, new(any))
	}
	return into.CopyFrom(ctx, name, names, pgx.CopyFromFunc(func() (row []any, err error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		err = rows.Scan(cells...)
		for i, cell := range cells {
			row = append(row, forPostgres(*cell.(*any), columns[i]))
		}
		return row, err
	}))
}

func forPostgres(value any, column *sql.ColumnType) any {
	switch value := value.(type) {
	case string:
		return storable(value)
	case int64:
		if column.DatabaseTypeName() == "BOOLEAN" {
			return value != 0
		}
	}
	return value
}
