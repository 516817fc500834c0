package policy

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the policy's JSON Schema, for editors. Parse has the last
// word: it also checks names, and forgives letter case in values.
func Schema() []byte {
	schema := schemaOf(reflect.TypeFor[Policy](), "")
	schema.Schema = "http://json-schema.org/draft-07/schema#"
	schema.Title = "Drover policy (" + Path + ")"
	return append(must(json.MarshalIndent(schema, "", "  ")), '\n')
}

func schemaOf(t reflect.Type, tag reflect.StructTag) *jsonschema.Schema {
	if t.Kind() == reflect.Slice {
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem(), tag)}
	}
	if !isSection(t) {
		return scalarOf(t, tag).schema
	}
	section := &jsonschema.Schema{
		Types:                []string{"object", "null"},
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	if main, found := mainField(t); found {
		section.Types = []string{"object", "string"}
		section.Required = []string{keyOf(main)}
	}
	for field := range t.Fields() {
		property := schemaOf(field.Type, field.Tag)
		property.Description = field.Tag.Get("doc")
		property.Default = defaultJSON(field)
		section.Properties[keyOf(field)] = property
		section.PropertyOrder = append(section.PropertyOrder, keyOf(field))
	}
	return section
}

func defaultJSON(field reflect.StructField) json.RawMessage {
	var value any
	switch node := defaultOf(field); {
	case node != nil:
		must(node, node.Decode(&value))
	case field.Type.Kind() == reflect.Slice:
		value = []string{}
	case field.Type.Kind() == reflect.Bool, field.Type.Kind() == reflect.String:
		value = reflect.Zero(field.Type).Interface()
	default:
		return nil
	}
	return must(json.Marshal(value))
}

// must is for errors that only a wrong tag can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic("policy: " + err.Error())
	}
	return value
}
