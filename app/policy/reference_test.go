package policy

import (
	"reflect"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv/reference"
)

func TestReferenceSchema(t *testing.T) {
	reference.CheckFile(t, "drover.schema.json", string(Schema()))
}

func TestReferenceOfKeys(t *testing.T) {
	page := reference.NewPage(t, "Policy keys")
	page.Paragraph("These are the keys of `" + Path + "`. Editors can read them from the [JSON Schema](../drover.schema.json).")
	page.Section("Top-level keys")
	describeSection(t, page, reflect.TypeFor[Policy](), "")
	page.Check("policy.md")
}

// describeSection writes a table of a section's own keys, and then the sections within it.
func describeSection(t *testing.T, page *reference.Page, section reflect.Type, path string) {
	var sections []reflect.StructField
	page.Table("Key", "Value", "Default", "Meaning")
	for field := range section.Fields() {
		key := path + keyOf(field)
		if field.Tag.Get("doc") == "" {
			t.Errorf("%s has no doc tag", key)
		}
		if isSection(elementOf(field.Type)) {
			sections = append(sections, field)
			continue
		}
		page.Row(reference.Code(key), valueInWords(field), defaultInWords(field), reference.Text(field.Tag.Get("doc")))
	}
	for _, field := range sections {
		key := path + keyOf(field)
		page.Section(reference.Code(key))
		page.Paragraph(reference.Text(field.Tag.Get("doc")))
		if field.Type.Kind() == reflect.Slice {
			page.Paragraph("This is a list, and is empty by default. Each entry has these keys.")
			key += "[]"
		}
		describeSection(t, page, elementOf(field.Type), key+".")
	}
}

func elementOf(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Slice {
		return t.Elem()
	}
	return t
}

// valueInWords uses the words with which Parse refuses a wrong value.
func valueInWords(field reflect.StructField) string {
	want := scalarOf(elementOf(field.Type), field.Tag).want
	want = strings.Replace(want, " with a unit (90s, 45m, 2h, 7d)", "", 1)
	if field.Type.Kind() == reflect.Slice {
		return "a list of " + want
	}
	return want
}

func defaultInWords(field reflect.StructField) string {
	if field.Tag.Get("main") != "" {
		return "required"
	}
	text := string(defaultJSON(field))
	if text == `""` || text == "[]" || text == "" {
		return "none"
	}
	return reference.Code(strings.Trim(text, `"`))
}
