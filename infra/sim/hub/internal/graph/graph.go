// Package graph executes GraphQL over plain maps, with GitHub's conventions for
// connections and errors.
//
// An object is a map from field names to values. A value is a scalar, an
// object, a list of objects, a func() any, or a Resolver. An object that stands
// for an interface or a union names its type under "__typename". A field of a
// connection type yields all of its nodes, and the executor pages them.
package graph

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

type object = map[string]any

// Resolver computes a field from its arguments.
type Resolver = func(Args) (any, error)

// Error is an entry of an answer's "errors". Those about the request itself have no Type.
type Error struct {
	Type    string `json:"type,omitempty"`
	Code    string `json:"code,omitempty"`
	Path    []any  `json:"path,omitempty"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Request is a parsed and validated operation, or the reason why it is neither.
type Request struct {
	schema    *ast.Schema
	operation *ast.OperationDefinition
	variables map[string]any
	// Err is why the request cannot be executed.
	Err error
}

// Parse reads the JSON body of a request.
func Parse(schema *ast.Schema, body []byte) *Request {
	var in struct {
		Query, OperationName string
		Variables            map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&in); err != nil {
		return &Request{Err: fmt.Errorf("problems parsing JSON: %w", err)}
	}
	document, problems := gqlparser.LoadQueryWithRules(schema, in.Query, nil)
	if len(problems) > 0 {
		return &Request{Err: problems[0]}
	}
	r := &Request{schema: schema, operation: document.Operations.ForName(in.OperationName)}
	if r.operation == nil {
		return &Request{Err: errors.New("an operation name is required")}
	}
	r.variables, r.Err = validator.VariableValues(schema, r.operation, in.Variables)
	return r
}

// Mutates reports whether the request is a mutation.
func (r *Request) Mutates() bool { return r.operation != nil && r.operation.Operation == ast.Mutation }

// Size is the number of fields at the top of the operation.
func (r *Request) Size() int { return len(r.operation.SelectionSet) }

// Censor says whether the value at a path is left out, and with which error, if any.
type Censor func(path []any) (withheld bool, err error)

const failureKey = "__failure"

// Failed is an entry of a list that the caller gets as null, with an error.
func Failed(err error) map[string]any { return object{failureKey: err} }

// Execute answers the request from root. Classify words the resolvers' errors.
func (r *Request) Execute(root map[string]any, classify func(error) Error, censor Censor) map[string]any {
	if r.Err != nil {
		return object{"errors": []Error{{Message: r.Err.Error()}}}
	}
	e, kind := execution{Request: r, classify: classify, censor: censor}, r.schema.Query
	if r.Mutates() {
		kind = r.schema.Mutation
	}
	answer := object{"data": e.object(kind, root, r.operation.SelectionSet, nil)}
	if e.errors != nil {
		answer["errors"] = e.errors
	}
	return answer
}

type execution struct {
	*Request
	classify func(error) Error
	censor   Censor
	errors   []Error
}

// object returns nil if a field that cannot be null has failed.
func (e *execution) object(kind *ast.Definition, source object, selections ast.SelectionSet, path []any) any {
	if kind.IsAbstractType() {
		kind = e.schema.Types[fmt.Sprint(source["__typename"])]
	}
	out := object{}
	for _, field := range e.collect(kind, selections, nil) {
		if field.Name == "__typename" {
			out[field.Alias] = kind.Name
			continue
		}
		at, declared := append(slices.Clip(path), field.Alias), kind.Fields.ForName(field.Name).Type
		reported := len(e.errors)
		value, err := e.resolve(source, field)
		if err != nil {
			e.fail(err, at)
		} else {
			value = e.complete(declared, value, field.SelectionSet, at)
		}
		if value == nil && declared.NonNull {
			if len(e.errors) == reported {
				e.fail(&Error{Message: fmt.Sprintf("Cannot return null for non-nullable field %s.%s", kind.Name, field.Name)}, at)
			}
			return nil
		}
		out[field.Alias] = value
	}
	return out
}

func (e *execution) fail(err error, path []any) {
	failure := e.classify(err)
	failure.Path = path
	e.errors = append(e.errors, failure)
}

// collect flattens fragments and merges the fields that share a name in the answer.
func (e *execution) collect(kind *ast.Definition, selections ast.SelectionSet, fields []ast.Field) []ast.Field {
	applies := func(condition string) bool {
		return slices.Contains(e.schema.GetPossibleTypes(e.schema.Types[cmp.Or(condition, kind.Name)]), kind)
	}
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			if !e.included(s.Directives) {
				continue
			}
			if i := slices.IndexFunc(fields, func(f ast.Field) bool { return f.Alias == s.Alias }); i >= 0 {
				fields[i].SelectionSet = slices.Concat(fields[i].SelectionSet, s.SelectionSet)
			} else {
				fields = append(fields, *s)
			}
		case *ast.InlineFragment:
			if e.included(s.Directives) && applies(s.TypeCondition) {
				fields = e.collect(kind, s.SelectionSet, fields)
			}
		case *ast.FragmentSpread:
			if e.included(s.Directives) && applies(s.Definition.TypeCondition) {
				fields = e.collect(kind, s.Definition.SelectionSet, fields)
			}
		}
	}
	return fields
}

func (e *execution) included(directives ast.DirectiveList) bool {
	return !slices.ContainsFunc(directives, func(d *ast.Directive) bool {
		condition := Args(d.ArgumentMap(e.variables)).Bool("if")
		return d.Name == "skip" && condition || d.Name == "include" && !condition
	})
}

func (e *execution) resolve(source object, field ast.Field) (any, error) {
	value, known := source[field.Name]
	if !known {
		return nil, fmt.Errorf("the simulated GitHub cannot answer %s.%s", field.ObjectDefinition.Name, field.Name)
	}
	args := Args(field.ArgumentMap(e.variables))
	switch compute := value.(type) {
	case func() any:
		value = compute()
	case Resolver:
		var err error
		if value, err = compute(args); err != nil {
			return nil, err
		}
	}
	if nodes, ok := value.([]object); ok && strings.HasSuffix(field.Definition.Type.Name(), "Connection") {
		value = Connection{Nodes: nodes}
	}
	if connection, ok := value.(Connection); ok {
		return paginate(field, connection, args)
	}
	return value, nil
}

func (e *execution) complete(declared *ast.Type, value any, selections ast.SelectionSet, path []any) any {
	if withheld, err := e.censor(path); withheld {
		if err != nil {
			e.fail(err, path)
		}
		return nil
	}
	switch v := value.(type) {
	case object:
		if v == nil {
			return nil
		}
		if err, failed := v[failureKey].(error); failed {
			e.fail(err, path)
			return nil
		}
		return e.object(e.schema.Types[declared.Name()], v, selections, path)
	case []object:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = e.complete(declared.Elem, item, selections, append(slices.Clip(path), i))
			if list[i] == nil && declared.Elem.NonNull {
				return nil
			}
		}
		return list
	}
	return value
}
