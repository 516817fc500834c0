package policy

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Setting is the value of one key, and where it comes from.
type Setting struct {
	// Key has dots between its parts, as in merge.auto.
	Key, Value, Doc string
	// File and Line are zero for a default.
	File string
	Line int
}

// Settings lists every key, for files that Parse accepts.
func Settings(files ...File) []Setting {
	policy, d := decode(files)
	given := map[string]givenKey{}
	for _, key := range d.given {
		given[key.path] = key
	}
	return settingsOf(reflect.ValueOf(policy), "", given)
}

func settingsOf(section reflect.Value, prefix string, given map[string]givenKey) (settings []Setting) {
	for field, value := range section.Fields() {
		key := prefix + keyOf(field)
		if isSection(field.Type) {
			settings = append(settings, settingsOf(value, key+".", given)...)
			continue
		}
		settings = append(settings, Setting{Key: key, Value: written(value), Doc: field.Tag.Get("doc"), File: given[key].file, Line: given[key].line})
	}
	return settings
}

// written gives a value as a person would write it in the file.
func written(value reflect.Value) string {
	if value.Kind() == reflect.Slice {
		var elements []string
		for _, element := range value.Seq2() {
			elements = append(elements, written(element))
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	if isSection(value.Type()) {
		var keys []string
		for field, inner := range value.Fields() {
			if !inner.IsZero() {
				keys = append(keys, keyOf(field)+": "+written(inner))
			}
		}
		return "{" + strings.Join(keys, ", ") + "}"
	}
	switch value := value.Interface().(type) {
	case time.Duration:
		return strings.Replace(strings.Replace(value.String(), "m0s", "m", 1), "h0m", "h", 1)
	case Project:
		if value.Number != 0 {
			return strconv.Itoa(value.Number)
		}
		return strconv.FormatBool(!value.Off)
	default:
		return cmp.Or(fmt.Sprint(value), `""`)
	}
}
