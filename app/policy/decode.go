package policy

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// A decoder fills a Policy from YAML nodes, and carries on past each problem.
type decoder struct {
	file   string
	errors Errors
	// given lists the keys that were set, the latest last.
	given []givenKey
	// bytesRead counts a key or a value anew for each alias that leads to it.
	bytesRead int
}

type givenKey struct {
	path, file string
	line       int
}

func (d *decoder) fail(line int, format string, args ...any) {
	d.errors = append(d.errors, Error{d.file, max(line, 1), fmt.Sprintf(format, args...)})
}

// maxExpanded is the size of the largest policy once its aliases are written out.
//
//drover:limit policy bytes
const maxExpanded = 4 * MaxBytes

// mayRead counts a node, and fails once when aliases have made the file too large.
func (d *decoder) mayRead(node *yaml.Node) bool {
	if d.bytesRead > maxExpanded {
		return false
	}
	d.bytesRead += 1 + len(node.Value)
	if d.bytesRead > maxExpanded {
		d.fail(node.Line, "with its aliases written out, the file is larger than %d KB", maxExpanded>>10)
	}
	return d.bytesRead <= maxExpanded
}

// section fills a struct. Its path is "" at the top level.
func (d *decoder) section(node *yaml.Node, into reflect.Value, path string) {
	if isNull(node) { // All of its keys are commented out.
		return
	}
	fields := reflect.VisibleFields(into.Type())
	if node.Kind != yaml.MappingNode {
		d.fail(node.Line, `%s must hold keys such as "%s: …", not %s`, cmp.Or(path, "a policy"), keyOf(fields[0]), describe(node))
		return
	}
	firstLine := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		if !d.mayRead(resolved(pair[0])) {
			return
		}
		name, line := resolved(pair[0]).Value, pair[0].Line
		known := slices.IndexFunc(fields, func(f reflect.StructField) bool { return keyOf(f) == name })
		switch {
		case known < 0:
			d.fail(line, "unknown key %s%s%s", quote(name), under(path), suggestKey(name, fields, path))
		case firstLine[name] != 0:
			d.fail(line, "key %q%s is already set on line %d", name, under(path), firstLine[name])
		default:
			firstLine[name] = line
			key := strings.TrimPrefix(path+"."+name, ".")
			d.given = append(d.given, givenKey{key, d.file, line})
			d.value(resolved(pair[1]), into.Field(known), fields[known].Tag, key)
		}
	}
}

func (d *decoder) value(node *yaml.Node, into reflect.Value, tag reflect.StructTag, key string) {
	switch {
	case !d.mayRead(node):
	case isSection(into.Type()):
		d.section(node, into, key)
	case into.Kind() == reflect.Slice:
		d.list(node, into, tag, key)
	case isNull(node) && into.Kind() == reflect.String && scalarOf(into.Type(), tag).set("", reflect.New(into.Type()).Elem()) == nil:
		d.fail(node.Line, `%s has no value; give one, write "" for none, or remove the key`, key)
	case isNull(node):
		d.fail(node.Line, "%s has no value; give %s, or remove it", key, scalarOf(into.Type(), tag).want)
	default:
		d.scalar(node, into, scalarOf(into.Type(), tag), key)
	}
}

func (d *decoder) list(node *yaml.Node, into reflect.Value, tag reflect.StructTag, key string) {
	if into.Type() == reflect.TypeFor[[]Service]() {
		if image := imageIn(node); image != nil {
			d.fail(image.Line, "%s takes commands, not the image %s. %s", key, quote(image.Value), noContainers)
			return
		}
	}
	if node.Kind != yaml.SequenceNode {
		form := "in [brackets]"
		if element := into.Type().Elem(); isSection(element) {
			form = fmt.Sprintf(`of entries such as "- %s: …"`, keyOf(element.Field(0)))
		}
		d.fail(node.Line, "%s must be a list %s, or [] for none, not %s", key, form, describe(node))
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, element := range node.Content {
		if isSection(into.Type().Elem()) {
			d.entry(resolved(element), into.Index(i), key)
		} else {
			d.value(resolved(element), into.Index(i), tag, "an entry of "+key)
		}
	}
}

// entry fills a section that is an element of a list.
func (d *decoder) entry(node *yaml.Node, into reflect.Value, key string) {
	setDefaults(into)
	main, hasMain := mainField(into.Type())
	if hasMain && node.Kind == yaml.ScalarNode {
		d.value(node, into.FieldByIndex(main.Index), main.Tag, "an entry of "+key)
		return
	}
	problems := len(d.errors)
	d.value(node, into, "", key)
	if len(d.errors) > problems || d.bytesRead > maxExpanded {
		return
	}
	if hasMain && into.FieldByIndex(main.Index).IsZero() {
		d.fail(node.Line, "an entry of %s needs the key %q", key, keyOf(main))
	}
	if entry, isChecked := into.Interface().(checkedEntry); isChecked {
		if err := entry.check(); err != nil {
			d.fail(node.Line, "an entry of %s %v", key, err)
		}
	}
}

// A checkedEntry has rules that span its keys. The error reads on from "an entry of the list".
type checkedEntry interface{ check() error }

func mainField(section reflect.Type) (main reflect.StructField, found bool) {
	for field := range section.Fields() {
		if field.Tag.Get("main") != "" {
			return field, true
		}
	}
	return main, false
}

func (d *decoder) scalar(node *yaml.Node, into reflect.Value, kind scalar, key string) {
	if node.Kind != yaml.ScalarNode {
		d.fail(node.Line, "%s must be %s, not %s", key, kind.want, describe(node))
		return
	}
	if !strings.HasPrefix(node.ShortTag(), "!!") {
		d.fail(node.Line, `%s starts with "!", which YAML would drop; put the value in quotes`, key)
		return
	}
	if err := kind.set(node.Value, into); err != nil {
		d.fail(node.Line, "%s %v", key, err)
	}
}

func setDefaults(section reflect.Value) {
	for field, value := range section.Fields() {
		if isSection(field.Type) {
			setDefaults(value)
		} else if node := defaultOf(field); node != nil {
			var d decoder
			if d.value(node, value, field.Tag, keyOf(field)); d.errors != nil {
				panic("policy: bad default: " + d.errors[0].Message)
			}
		}
	}
}

// defaultNodes are by their text. Every pass reads a policy, and parsing each key's default anew was most of its garbage.
var defaultNodes sync.Map

func defaultOf(field reflect.StructField) *yaml.Node {
	text := field.Tag.Get("default")
	node, found := defaultNodes.Load(text)
	if !found {
		node, _ = defaultNodes.LoadOrStore(text, new(decoder).document(text))
	}
	return node.(*yaml.Node)
}

func keyOf(field reflect.StructField) string { return field.Tag.Get("key") }

func isSection(t reflect.Type) bool { return t.Kind() == reflect.Struct && keyOf(t.Field(0)) != "" }

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func describe(node *yaml.Node) string {
	switch {
	case isNull(node):
		return "nothing"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case node.Kind == yaml.MappingNode:
		return "a set of keys"
	}
	return quote(node.Value)
}

// quote keeps a message short however long the text that it cites.
func quote(text string) string { return fmt.Sprintf("%.60q", text) }

func under(path string) string {
	if path == "" {
		return ""
	}
	return " under " + path
}

// suggestKey looks for a slip of the fingers, and then for one of indentation.
// Failing that, it lists the section's keys.
func suggestKey(name string, fields []reflect.StructField, path string) string {
	var keys []string
	for _, field := range fields {
		keys = append(keys, keyOf(field))
	}
	if hint := didYouMean(name, keys); hint != "" {
		return hint
	}
	for field := range reflect.TypeFor[Policy]().Fields() {
		if keyOf(field) == name && path != "" {
			return " (it belongs at the top level, without indentation)"
		}
		if !isSection(field.Type) {
			continue
		}
		for inner := range field.Type.Fields() {
			if keyOf(inner) == strings.TrimPrefix(name, keyOf(field)+".") {
				return fmt.Sprintf(" (indent %q under %s)", keyOf(inner), keyOf(field))
			}
		}
	}
	if path == "" { // The top level has too many keys to list.
		return ""
	}
	return fmt.Sprintf(" (it takes %s)", strings.Join(keys, ", "))
}

func didYouMean(typed string, choices []string) string {
	typed = strings.ToLower(typed)
	best, limit := "", min(2, len(typed)/2)
	for _, choice := range choices {
		if len(typed) > len(choice)+limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(typed, choice); distance <= limit {
			best, limit = choice, distance-1
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}
