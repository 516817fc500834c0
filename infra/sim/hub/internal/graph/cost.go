package graph

import (
	"math"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Cost is the points that GitHub charges, by its published formula: a hundredth for
// each time that a connection may be fetched, rounded, and at least one. It takes
// every page to be full, whatever the answer holds.
func (r *Request) Cost() int {
	if r.Err != nil {
		return 1
	}
	root := r.schema.Query
	if r.Mutates() {
		root = r.schema.Mutation
	}
	e := execution{Request: r}
	return max(int(math.Round(float64(e.fetches(root, r.operation.SelectionSet))/100)), 1)
}

// fetches counts those below one object. Of the types that it may have, the costliest counts.
func (e *execution) fetches(kind *ast.Definition, selections ast.SelectionSet) int {
	if len(selections) == 0 {
		return 0
	}
	most := 0
	for _, concrete := range e.schema.GetPossibleTypes(kind) {
		sum := 0
		for _, field := range e.collect(concrete, selections, nil) {
			sum += e.fetchesOf(field)
		}
		most = max(most, sum)
	}
	return most
}

func (e *execution) fetchesOf(field ast.Field) int {
	kind := e.schema.Types[field.Definition.Type.Name()]
	below := e.fetches(kind, field.SelectionSet)
	args := Args(field.ArgumentMap(e.variables))
	switch {
	case strings.HasSuffix(kind.Name, "Connection"):
		return 1 + below*(args.Int("first")+args.Int("last"))
	case args.Has("ids"):
		return below * len(args.Strings("ids"))
	}
	return below
}
