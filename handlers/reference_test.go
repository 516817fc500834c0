package handlers_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/handlers"
)

func TestEveryRouteAndToolIsInTheReference(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	service := handlers.New(handlers.Config{WebhookSecret: "on", Metrics: unmeasured{}, UseCases: catalog.UseCases{Queries: &query.Queries{}}, Log: log})

	routes := slices.Concat(patterns(service), patterns(handlers.WithSetup(nil, service, log)))
	if !slices.Contains(routes, "GET /healthz") {
		t.Fatalf("the routes cannot be read: %v", routes)
	}
	for _, route := range routes {
		_, path, _ := strings.Cut(route, "/")
		expectOn(t, "routes.md", "/"+strings.TrimSuffix(path, "{$}"))
	}

	answer := httptest.NewRecorder()
	service.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, catalog.Prefix+"/openapi.json", nil))
	var api struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	if err := json.NewDecoder(answer.Body).Decode(&api); err != nil || len(api.Paths) == 0 {
		t.Fatalf("the OpenAPI document has no paths: %v", err)
	}
	for path, operations := range api.Paths {
		for method, operation := range operations {
			// An operation's id is its name as a tool and as a skill.
			expectOn(t, "api.md", strings.ToUpper(method)+" "+path, operation.OperationID)
		}
	}
}

func expectOn(t *testing.T, page string, names ...string) {
	t.Helper()
	text, err := os.ReadFile("../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if !strings.Contains(string(text), "`"+name+"`") {
			t.Errorf("docs/%s lacks `%s`", page, name)
		}
	}
}

// patterns reads a ServeMux's own tree, since it has no method that lists them.
func patterns(mux http.Handler) (found []string) {
	var visit func(reflect.Value)
	visit = func(value reflect.Value) {
		switch value = reflect.Indirect(value); value.Kind() {
		case reflect.Struct:
			if value.Type().Name() == "pattern" {
				found = append(found, value.FieldByName("str").String())
				return
			}
			for _, field := range value.Fields() {
				visit(field)
			}
		case reflect.Slice, reflect.Map:
			for _, element := range value.Seq2() {
				visit(element)
			}
		default:
		}
	}
	visit(reflect.ValueOf(mux).Elem().FieldByName("tree"))
	return found
}

type unmeasured struct{ http.Handler }

func (unmeasured) Webhooks(next http.Handler) http.Handler { return next }
