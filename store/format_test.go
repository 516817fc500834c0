package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

var keptStores = filepath.Join(testenv.Root(), "testdata", "stores")

func TestTheCurrentFormatIsKept(t *testing.T) {
	t.Parallel()
	format := created(t, filepath.Join(t.TempDir(), "drover.db")).rows(`SELECT version FROM schema_migrations`)[0]
	if _, err := os.Stat(filepath.Join(keptStores, "format-"+format+".db")); err != nil {
		t.Errorf("%v; docs/architecture.md says how to make one", err)
	}
}

// keptColumns leaves out the merge slot, a lock that format 10 has replaced.
const keptColumns = `SELECT name FROM pragma_table_info($1) WHERE NOT ($1 = 'cards' AND name = 'slot')`

func TestEveryKeptStoreOpensWhole(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	kept, _ := filepath.Glob(filepath.Join(keptStores, "*.db"))
	for _, original := range kept {
		t.Run(filepath.Base(original), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(keptStores)); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(dir, filepath.Base(original))
			db, before := connect(t, path), map[string][]string{}
			for _, table := range db.rows(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'schema_migrations'`) {
				read := fmt.Sprintf(`SELECT %s FROM %s`, strings.Join(db.rows(keptColumns, table), ", "), table)
				before[read] = db.rows(read)
			}
			expectWhole(t, path, before)

			t.Run("moved to PostgreSQL", func(t *testing.T) {
				url := testenv.Postgres(t)
				if _, err := store.Move(t.Context(), path, url); err != nil {
					t.Fatal(err)
				}
				expectWhole(t, url, before)
			})
		})
	}
}

// expectWhole opens a store, finds every row as it was, and reads each card as a pass does.
func expectWhole(t *testing.T, location string, rows map[string][]string) {
	s, db := opened(t, location), connect(t, location)
	defer s.Close()
	for read, want := range rows {
		if diff := cmp.Diff(want, db.rows(read)); diff != "" {
			t.Errorf("%s has changed:\n%s", read, diff)
		}
	}
	var runs []query.Run
	for _, row := range db.rows(`SELECT repo_id, number FROM cards`) {
		var key board.Key
		_, _ = fmt.Sscanf(row, "%d|%d", &key.Repo, &key.Number)
		stored, err := s.LoadCard(t.Context(), key)
		if err != nil || stored.Card.Shown().NextAction == "" {
			t.Errorf("card %s is %+v: %v", row, stored.Card, err)
		}
		its, err := s.Runs(t.Context(), key)
		if runs = append(runs, its...); err != nil {
			t.Error(err)
		}
	}
	if len(runs) == 0 {
		t.Error("no card has an attempt")
	}
}
