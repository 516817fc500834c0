package store_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/store"
)

var keptStores = filepath.Join(testenv.Root(), "testdata", "stores")

// documents are the JSON that today's types must still hold all of.
var documents = map[string]reflect.Type{
	`SELECT doc FROM cards`:       reflect.TypeFor[board.Card](),
	`SELECT doc FROM jobs`:        reflect.TypeFor[job.Order](),
	`SELECT result FROM attempts`: reflect.TypeFor[job.Result](),
	`SELECT doc FROM transcripts`: reflect.TypeFor[job.Entry](),
	`SELECT doc FROM requests`:    reflect.TypeFor[board.Request](),
}

func TestTheCurrentFormatIsKept(t *testing.T) {
	t.Parallel()
	format := created(t, filepath.Join(t.TempDir(), "drover.db")).rows(`SELECT version FROM schema_migrations`)[0]
	if _, err := os.Stat(filepath.Join(keptStores, "format-"+format+".db")); err != nil {
		t.Errorf("%v; docs/architecture.md says how to make one", err)
	}
}

func TestEveryKeptStoreOpensWhole(t *testing.T) {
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
				read := fmt.Sprintf(`SELECT %s FROM %s`, strings.Join(db.rows(`SELECT name FROM pragma_table_info($1)`, table), ", "), table)
				before[read] = db.rows(read)
			}
			expectWhole(t, path, before)
			db.expectDocumentsToFit()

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

func (d database) expectDocumentsToFit() {
	for read, kind := range documents {
		rows, err := d.QueryContext(d.Context(), read)
		if err != nil {
			d.Fatal(err)
		}
		count := 0
		for ; rows.Next(); count++ {
			var text string
			_ = rows.Scan(&text) // An empty text fails below.
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(reflect.New(kind).Interface()); err != nil {
				d.Errorf("%s: %v", read, err)
			}
		}
		if count == 0 || rows.Err() != nil {
			d.Errorf("%s gave %d rows: %v", read, count, rows.Err())
		}
	}
}
