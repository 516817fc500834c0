package testenv

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Constants lists, in order of value, the constants of type T that the package
// under test declares. With it a test can tell that a table lacks a row.
func Constants[T ~string](t testing.TB) []T {
	t.Helper()
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	var values []T
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if value, found := stringOfType(node, reflect.TypeFor[T]().Name()); found {
				values = append(values, T(value))
			}
		}
	}
	if len(values) == 0 {
		t.Fatalf("the package declares no constant of type %v", reflect.TypeFor[T]())
	}
	slices.Sort(values)
	return values
}

// stringOfType reads a declaration of the form: Name Type = "value".
func stringOfType(node ast.Node, typeName string) (value string, found bool) {
	declaration, isValue := node.(*ast.ValueSpec)
	if !isValue || len(declaration.Values) != 1 {
		return "", false
	}
	declared, isNamed := declaration.Type.(*ast.Ident)
	literal, isLiteral := declaration.Values[0].(*ast.BasicLit)
	if !isNamed || !isLiteral || declared.Name != typeName {
		return "", false
	}
	value, err := strconv.Unquote(literal.Value)
	return value, err == nil
}
