package graph

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

const maxPage = 100

// Connection is the value of one that has further fields, besides its nodes.
type Connection struct {
	Nodes  []map[string]any
	Fields map[string]any
}

// paginate turns all of a connection's nodes into the page asked for.
func paginate(field ast.Field, all Connection, args Args) (any, error) {
	nodes := all.Nodes
	if err := checkBounds(field, args); err != nil {
		return nil, err
	}
	cursors := make([]string, len(nodes))
	for i := range nodes {
		cursors[i] = base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "cursor:%d", i))
	}
	start, end := 0, len(nodes)
	for _, name := range []string{"after", "before"} {
		if !args.Has(name) {
			continue
		}
		switch i := slices.Index(cursors, args.String(name)); {
		case i < 0:
			return nil, &Error{Type: "INVALID_CURSOR_ARGUMENTS", Message: fmt.Sprintf("`%s` does not appear to be a valid cursor.", args.String(name))}
		case name == "after":
			start = i + 1
		default:
			end = max(i, start)
		}
	}
	if args.Has("first") {
		end = min(end, start+args.Int("first"))
	} else {
		start = max(start, end-args.Int("last"))
	}
	info := object{"hasPreviousPage": start > 0, "hasNextPage": end < len(nodes), "startCursor": nil, "endCursor": nil}
	if start < end {
		info["startCursor"], info["endCursor"] = cursors[start], cursors[end-1]
	}
	page := object{"nodes": nodes[start:end], "totalCount": len(nodes), "pageInfo": info}
	maps.Copy(page, all.Fields)
	return page, nil
}

func checkBounds(field ast.Field, args Args) error {
	onlyCounts := !slices.ContainsFunc(field.SelectionSet, func(s ast.Selection) bool {
		inner, isField := s.(*ast.Field)
		return !isField || inner.Name != "totalCount"
	})
	failure := func(kind, format string) error { return &Error{Type: kind, Message: fmt.Sprintf(format, field.Name)} }
	switch size := args.Int("first") + args.Int("last"); {
	case args.Has("first") && args.Has("last"):
		return failure("INVALID_PAGINATION", "Passing both `first` and `last` to paginate the `%s` connection is not supported.")
	case !args.Has("first") && !args.Has("last"):
		if !onlyCounts {
			return failure("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value to properly paginate the `%s` connection.")
		}
	case size < 1 || size > maxPage:
		return failure("EXCESSIVE_PAGINATION", "The `%s` connection takes a `first` or `last` value from 1 to 100.")
	}
	return nil
}
