package store_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/federation"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/policycheck"
	"github.com/drover/drover/app/project"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/session"
)

// documents has the type of each column of JSON that the kept stores have rows for.
var documents = map[string]reflect.Type{
	`SELECT doc FROM cards`:            reflect.TypeFor[board.Card](),
	`SELECT doc FROM jobs`:             reflect.TypeFor[job.Order](),
	`SELECT refusal FROM jobs`:         reflect.TypeFor[board.WaitReason](),
	`SELECT result FROM attempts`:      reflect.TypeFor[*job.Result](),
	`SELECT doc FROM transcripts`:      reflect.TypeFor[job.Entry](),
	`SELECT doc FROM requests`:         reflect.TypeFor[board.Request](),
	`SELECT doc FROM filings`:          reflect.TypeFor[board.NewIssue](),
	`SELECT doc FROM installations`:    reflect.TypeFor[board.Installation](),
	`SELECT valid_policy FROM repos`:   reflect.TypeFor[board.PolicyFiles](),
	`SELECT watch FROM repos`:          reflect.TypeFor[reconcile.Watch](),
	`SELECT changes_cursor FROM repos`: reflect.TypeFor[reconcile.Cursor](),
	`SELECT doc FROM runners`:          reflect.TypeFor[job.Runner](),
	`SELECT doc FROM projects`:         reflect.TypeFor[project.State](),
	`SELECT doc FROM policy_checks`:    reflect.TypeFor[policycheck.Progress](),
	`SELECT doc FROM rate_limits`:      reflect.TypeFor[due.RateLimits](),
	`SELECT doc FROM sessions`:         reflect.TypeFor[session.Session](),
	`SELECT scope FROM tokens`:         reflect.TypeFor[access.Scope](),
}

// samples has a file for each further column of JSON. The demo, from which the kept
// stores come, leaves no such row.
var samples = map[string]reflect.Type{
	"destination-progress.json": reflect.TypeFor[notify.Progress](),
	"destination-settings.json": reflect.TypeFor[notify.Settings](),
	"discovery.json":            reflect.TypeFor[job.Discovery](),
	"message.json":              reflect.TypeFor[commands.Message](),
	"outcome.json":              reflect.TypeFor[commands.Outcome](),
	"position.json":             reflect.TypeFor[federation.Position](),
	"preflight.json":            reflect.TypeFor[job.Failure](),
	"remote.json":               reflect.TypeFor[query.Snapshot](),
}

func TestEverySampleDocumentEncodesAsItWas(t *testing.T) {
	t.Parallel()
	for name, kind := range samples {
		text, err := os.ReadFile(filepath.Join("testdata", "documents", name))
		if err != nil {
			t.Fatal(err)
		}
		wantSameWhenEncodedAgain(t, name, string(text), kind)
	}
}

func TestEveryKeptDocumentEncodesAsItWas(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(keptStores)); err != nil {
		t.Fatal(err)
	}
	kept, _ := filepath.Glob(filepath.Join(dir, "*.db"))
	if len(kept) == 0 {
		t.Fatal("no store is kept")
	}
	for _, path := range kept {
		t.Run(filepath.Base(path), func(t *testing.T) {
			db := connect(t, path)
			for column, kind := range documents {
				texts := db.texts(column)
				if len(texts) == 0 {
					t.Errorf("%s gives no rows", column)
				}
				for _, text := range texts {
					wantSameWhenEncodedAgain(t, column, text, kind)
				}
			}
		})
	}
}

func wantSameWhenEncodedAgain(t *testing.T, source, text string, kind reflect.Type) {
	before := jsonValue(t, text)
	after := jsonValue(t, reencoded(t, text, kind))
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("%s (-stored +encoded again):\n%s", source, diff)
	}
}

// texts gives a column as it is stored.
func (d database) texts(query string) (texts []string) {
	rows, err := d.QueryContext(d.Context(), query)
	if err != nil {
		d.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			d.Fatal(err)
		}
		texts = append(texts, text)
	}
	if err := rows.Err(); err != nil {
		d.Fatalf("%s: %v", query, err)
	}
	return texts
}

func reencoded(t *testing.T, text string, kind reflect.Type) string {
	value := reflect.New(kind).Interface()
	if err := json.Unmarshal([]byte(text), value); err != nil {
		t.Fatalf("%s: %v", kind, err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatalf("%s: %v", kind, err)
	}
	return string(encoded)
}

func jsonValue(t *testing.T, text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// When two embedded structs have a field with the same key, encoding/json drops
// one or both without an error.
func TestNoTwoFieldsOfADocumentShareAKey(t *testing.T) {
	t.Parallel()
	seen := map[reflect.Type]bool{}
	kinds := slices.AppendSeq(slices.Collect(maps.Values(documents)), maps.Values(samples))
	for _, kind := range kinds {
		for _, key := range sharedKeys(kind, seen) {
			t.Errorf("two fields have the key %s", key)
		}
	}

	type left struct{ Name string }
	type right struct {
		Other string `json:"name"`
	}
	type both struct {
		left
		right
	}
	if shared := sharedKeys(reflect.TypeFor[[]*both](), seen); len(shared) != 1 {
		t.Errorf("a planted clash is reported as %q", shared)
	}
}

// sharedKeys lists the keys that two fields have, in a type and in all that it holds.
func sharedKeys(kind reflect.Type, seen map[reflect.Type]bool) (shared []string) {
	if seen[kind] {
		return nil
	}
	seen[kind] = true
	switch kind.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return sharedKeys(kind.Elem(), seen)
	case reflect.Struct:
		taken := map[string]bool{}
		for _, field := range storedFields(kind) {
			key := strings.ToLower(field.Name) // Decoding ignores letter case.
			if taken[key] {
				shared = append(shared, kind.String()+"."+key)
			}
			taken[key] = true
			shared = append(shared, sharedKeys(field.Type, seen)...)
		}
	default: // No other kind has keys.
	}
	return shared
}

// storedFields flattens embedded structs as JSON does, and names each field by its key.
func storedFields(kind reflect.Type) (fields []reflect.StructField) {
	for field := range kind.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && key == "" && field.Type.Kind() == reflect.Struct:
			fields = append(fields, storedFields(field.Type)...)
		case !field.IsExported() || key == "-":
		case key == "":
			fields = append(fields, field)
		default:
			field.Name = key
			fields = append(fields, field)
		}
	}
	return fields
}
