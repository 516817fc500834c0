package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/drover/drover/app/catalog"
)

// describe adds to an operation's answers what Huma cannot tell from its types.
func describe[Out any](registry huma.Registry, responses map[string]*huma.Response) {
	responses["default"].Content["application/problem+json"].Schema = registry.Schema(reflect.TypeFor[problem](), true, "")
	if _, isText := any(new(Out)).(catalog.Texter); isText {
		responses["200"].Content["text/plain"] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	for name, schema := range registry.Map() {
		allowNull(schema, registry.TypeFromRef("#/components/schemas/"+name))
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
