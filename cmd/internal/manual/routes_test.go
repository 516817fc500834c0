package manual

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv/reference"
)

// listRoutes writes every path that the service has. The runner's get the comments of their constants.
func listRoutes(t *testing.T, page *reference.Page, source *reference.Source, muxes ...http.Handler) {
	methods := map[string][]string{}
	for _, mux := range muxes {
		for _, pattern := range patterns(mux) {
			if method, path, hasMethod := strings.Cut(pattern, " "); hasMethod {
				path = strings.TrimSuffix(path, "{$}")
				methods[path] = append(methods[path], method)
			}
		}
	}
	if methods["/healthz"] == nil {
		t.Fatalf("the routes cannot be read: %v", methods)
	}

	var ofRunners []string
	page.Section("Other paths")
	page.Table("Path", "Methods")
	for _, path := range slices.Sorted(maps.Keys(methods)) {
		slices.Sort(methods[path])
		if strings.HasPrefix(path, "/runner/") {
			ofRunners = append(ofRunners, path)
		} else {
			page.Row(reference.Code(path), strings.Join(slices.Compact(methods[path]), ", "))
		}
	}

	page.Section("The runner protocol")
	page.Table("Route", "Purpose")
	constants := source.Constants("app/job")
	for _, path := range ofRunners {
		i := slices.IndexFunc(constants, func(c reference.Constant) bool {
			return strings.HasSuffix(c.Name(), "Path") && (path == c.Text() || strings.Contains(path+"/", "}"+c.Text()+"/"))
		})
		if i < 0 {
			t.Fatalf("app/job has no constant for %s", path)
		}
		page.Row(reference.Code(strings.Join(methods[path], ", ")+" "+path), constants[i].Meaning())
	}
}

// patterns reads a ServeMux's own tree, since it has no method that lists them.
func patterns(mux http.Handler) (found []string) {
	var visit func(reflect.Value)
	visit = func(value reflect.Value) {
		value = reflect.Indirect(value)
		switch value.Kind() {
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
