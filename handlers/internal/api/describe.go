package api

import (
	"cmp"
	"net/http"
	"path"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/drover/drover/app/catalog"
)

const schemas = "#/components/schemas/"

// newRegistry puts its package in front of a type whose name another has, where Huma would panic.
func newRegistry() huma.Registry {
	packages := map[string]string{}
	return huma.NewMapRegistry(schemas, func(of reflect.Type, hint string) string {
		if of.Kind() == reflect.Pointer {
			of = of.Elem()
		}
		name := huma.DefaultSchemaNamer(of, hint)
		if of.Kind() != reflect.Struct {
			return name
		}
		if packages[name] = cmp.Or(packages[name], of.PkgPath()); packages[name] != of.PkgPath() {
			return path.Base(of.PkgPath()) + "." + name
		}
		return name
	})
}

// refusals says what each status of an error means.
var refusals = map[int]string{
	http.StatusBadRequest:            "The input is not JSON.",
	http.StatusUnauthorized:          "The token is missing, unknown or revoked.",
	http.StatusForbidden:             "The token has the wrong role.",
	http.StatusNotFound:              "There is no such thing within the token's scope.",
	http.StatusConflict:              "A link would close a cycle, a key was used for something else, a command was refused, or a cursor's events are gone.",
	http.StatusRequestEntityTooLarge: "The request is too large.",
	http.StatusUnprocessableEntity:   "The input is not valid, or has a field that the operation does not know.",
	http.StatusServiceUnavailable:    "The service has failed, and its log says why.",
}

// describe adds to an operation's answers what Huma cannot tell from its types.
func describe[Out any](registry huma.Registry, responses map[string]*huma.Response) {
	responses["default"].Content["application/problem+json"].Schema = registry.Schema(reflect.TypeFor[problem](), true, "")
	for status, meaning := range refusals {
		responses[strconv.Itoa(status)] = &huma.Response{Description: meaning, Content: responses["default"].Content}
	}
	if _, isText := any(new(Out)).(catalog.Texter); isText {
		responses["200"].Content["text/plain"] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	for name, schema := range registry.Map() {
		allowNull(schema, registry.TypeFromRef(schemas+name))
	}
}

// allowNull mends the fields that point to an object and are never left out, such as blocked.
func allowNull(schema *huma.Schema, of reflect.Type) {
	for _, field := range reflect.VisibleFields(of) {
		name := field.Tag.Get("json")
		if property := schema.Properties[name]; property != nil && property.Ref != "" && field.Type.Kind() == reflect.Pointer {
			schema.Properties[name] = &huma.Schema{Description: property.Description, OneOf: []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}}
		}
	}
}
