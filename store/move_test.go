package store_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

// database is a store's tables, seen past the store.
type database struct {
	testing.TB
	*sql.DB
}

func connect(t testing.TB, location string) database {
	driver := "sqlite"
	if strings.Contains(location, "://") {
		driver = "pgx"
	}
	db, err := sql.Open(driver, location)
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxIdleConns(0)
	t.Cleanup(func() { _ = db.Close() })
	return database{t, db}
}

// rows gives each as text, sorted, with booleans as SQLite has them.
func (d database) rows(query string, args ...any) (lines []string) {
	d.Helper()
	rows, err := d.QueryContext(d.Context(), query, args...)
	if err != nil {
		d.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() {
		cells, into := make([]string, len(columns)), []any{}
		for i := range cells {
			into = append(into, &cells[i])
		}
		if err := rows.Scan(into...); err != nil {
			d.Fatal(err)
		}
		lines = append(lines, strings.NewReplacer("true", "1", "false", "0").Replace(strings.Join(cells, "|")))
	}
	if err := rows.Err(); err != nil {
		d.Fatalf("%s: %v", query, err)
	}
	slices.Sort(lines)
	return lines
}

func (d database) run(statement string) {
	d.Helper()
	if _, err := d.ExecContext(d.Context(), statement); err != nil {
		d.Fatalf("%s: %v", statement, err)
	}
}

func created(t *testing.T, location string) database {
	if err := opened(t, location).Close(); err != nil {
		t.Fatal(err)
	}
	return connect(t, location)
}

// The tables are those that PostgreSQL lists, so a new one is tested unasked.
func TestMoveCopiesEveryTable(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	path, url := filepath.Join(t.TempDir(), "drover.db"), testenv.Postgres(t)
	from, to := created(t, path), created(t, url)
	tables := to.rows(`SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'schema_migrations'`)
	// Every column of a type has the same value, so every reference holds.
	samples := strings.NewReplacer("bigint", "5000000000", "integer", "7", "text", "'it''s ✓'", "boolean", "TRUE", "double precision", "0.25", "bytea", "x'00ff'")
	for _, table := range tables {
		types := to.rows(`SELECT string_agg(data_type, ', ' ORDER BY ordinal_position) FROM information_schema.columns WHERE table_schema = 'public' AND table_name = $1`, table)
		from.run(fmt.Sprintf(`INSERT INTO %q VALUES (%s)`, table, samples.Replace(types[0])))
	}
	from.run(`UPDATE counters SET value = 41`)

	from.run(`INSERT INTO runners (token_hash, id, online_until, doc) VALUES ('of no token', '', 0, '')`)
	if _, err := store.Move(t.Context(), path, url); err == nil || len(to.rows(`SELECT 1 FROM repos`)) > 0 {
		t.Fatalf("a move that must fail whole gave %v", err)
	}
	from.run(`DELETE FROM runners WHERE id = ''`)

	moved, err := store.Move(t.Context(), path, url)
	if err != nil || len(moved) != len(tables) {
		t.Fatalf("moved %v of %v: %v", moved, tables, err)
	}
	for _, table := range tables {
		query := fmt.Sprintf(`SELECT * FROM %q`, table)
		if diff := cmp.Diff(from.rows(query), to.rows(query)); diff != "" {
			t.Errorf("%s differs:\n%s", table, diff)
		}
	}
}

func TestBackupIsOneMomentOfABusyStore(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "drover.db")
	d := newDesk(t, path)
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for number := range 40 {
			decision := building(numbered(number + 1))
			decision.Events = []board.Event{{Type: board.EventQueued}}
			if err := d.commit(decision); err != nil {
				t.Error(err)
			}
		}
	})
	testenv.Eventually(t, "a backup has every card", func() bool {
		backup := filepath.Join(t.TempDir(), "copy.db")
		d.OK(store.Backup(t.Context(), path, backup))
		if file, err := os.Stat(backup); err != nil || file.Mode() != 0o600 {
			t.Fatalf("the backup is %v: %v", file, err)
		}
		// A card, its job and its event are written together.
		counts := connect(t, backup).rows(`SELECT count(*) FROM cards UNION SELECT count(*) FROM jobs UNION SELECT count(*) FROM events`)
		if len(counts) != 1 {
			t.Fatalf("the backup is torn: it has %v cards, jobs and events", counts)
		}
		return counts[0] == "40"
	})
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, location string) {
		db := created(t, location)
		db.run(`UPDATE schema_migrations SET version = 9999`)
		if !strings.Contains(location, "://") {
			location += ".backup" // Unlike the store, its copy is not in WAL mode.
			db.run(`VACUUM INTO '` + location + `'`)
		}
		before, _ := os.ReadFile(location)
		_, err := store.Open(t.Context(), location, time.Now)
		if err == nil || !strings.Contains(err.Error(), "version 9999") || !strings.Contains(err.Error(), "upgrade this program") {
			t.Errorf("opening it gave %v", err)
		}
		after, _ := os.ReadFile(location)
		if version := db.rows(`SELECT * FROM schema_migrations`); !slices.Equal(before, after) || !slices.Equal(version, []string{"9999|0"}) {
			t.Errorf("the store has changed, and is at %v", version)
		}
	})
}

func TestAMigrationThatFailsLeavesNothingToMend(t *testing.T) {
	t.Parallel()
	testenv.Stores(t, func(t *testing.T, location string) {
		db := connect(t, location)
		db.run(`CREATE TABLE rate_limits (in_the_way TEXT)`)
		if _, err := store.Open(t.Context(), location, time.Now); err == nil || !strings.Contains(err.Error(), "already exists") {
			t.Fatalf("opening it gave %v", err)
		}
		db.run(`DROP TABLE rate_limits`)
		if _, err := opened(t, location).RateLimits(t.Context(), 1); err != nil {
			t.Error(err)
		}
	})
}
