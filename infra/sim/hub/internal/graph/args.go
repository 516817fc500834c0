package graph

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Args are a field's arguments, or an input object. They have been validated,
// so each getter returns the zero value only for what was left out.
type Args map[string]any

// Has reports whether an argument was given and is not null.
func (a Args) Has(name string) bool { return a[name] != nil }

// String reads a string, an id or an enum.
func (a Args) String(name string) string {
	if !a.Has(name) {
		return ""
	}
	return fmt.Sprint(a[name])
}

// Int reads an integer.
func (a Args) Int(name string) int {
	n, _ := strconv.Atoi(a.String(name))
	return n
}

// Time reads a DateTime.
func (a Args) Time(name string) time.Time {
	t, _ := time.Parse(time.RFC3339, a.String(name))
	return t
}

// Bool reads a boolean.
func (a Args) Bool(name string) bool { return a[name] == true }

// Object reads an input object.
func (a Args) Object(name string) Args {
	inner, _ := a[name].(map[string]any)
	return inner
}

// list takes a single value for a list of one, as GraphQL does.
func (a Args) list(name string) []Args {
	values, isList := a[name].([]any)
	if !isList && a.Has(name) {
		values = []any{a[name]}
	}
	var items []Args
	for _, value := range values {
		items = append(items, Args{name: value})
	}
	return items
}

// Strings reads a list of strings, ids or enums.
func (a Args) Strings(name string) []string {
	var out []string
	for _, item := range a.list(name) {
		out = append(out, item.String(name))
	}
	return out
}

// Objects reads a list of input objects.
func (a Args) Objects(name string) []Args {
	var out []Args
	for _, item := range a.list(name) {
		out = append(out, item.Object(name))
	}
	return out
}

// Admits reports whether a filter, one value or a list, is absent or has value.
func (a Args) Admits(name, value string) bool {
	return !a.Has(name) || slices.Contains(a.Strings(name), value)
}

// Assign sets each target whose argument was given.
func Assign[T string | bool](a Args, targets map[string]*T) {
	for name, target := range targets {
		if value, given := a[name].(T); given {
			*target = value
		}
	}
}
