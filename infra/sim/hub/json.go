package hub

import (
	"maps"
	"slices"
)

// object is a JSON object on its way out. GitHub's published schemas, not Go's
// types, are what its shape is checked against.
type object = map[string]any

// with adds fields to o and returns it.
func with(o, fields object) object {
	maps.Copy(o, fields)
	return o
}

// withURLs adds a NAME_url field below root for each name.
func withURLs(o object, root string, paths map[string]string) object {
	for name, path := range paths {
		o[name+"_url"] = root + path
	}
	return o
}

// orNull turns a zero value into null.
func orNull[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

// each maps a list, and never returns nil: an empty list is [], not null.
func each[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// where returns a new list of the items to keep.
func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// first returns the first match, or nil.
func first[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// without returns a new list that lacks item.
func without[T comparable](items []T, item T) []T {
	return where(items, func(other T) bool { return other != item })
}

func reversed[T any](items []T) []T {
	out := slices.Clone(items)
	slices.Reverse(out)
	return out
}

// assign applies one optional field of a request.
func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
