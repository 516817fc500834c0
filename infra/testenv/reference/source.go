package reference

import (
	"cmp"
	"errors"
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

const module = "github.com/drover/drover/"

// Source reads what a running program does not know of itself: its constants and its comments.
type Source struct {
	t        testing.TB
	files    *token.FileSet
	packages map[string]*sourcePackage
}

type sourcePackage struct {
	types *types.Package
	files []*ast.File
}

// NewSource returns a Source that reads each package once, when it is first asked for.
func NewSource(t testing.TB) *Source {
	return &Source{t: t, files: token.NewFileSet(), packages: map[string]*sourcePackage{}}
}

// load checks a package's declarations, as they are on Linux.
func (s *Source) load(path string) *sourcePackage {
	if loaded, found := s.packages[path]; found {
		return loaded
	}
	linux := build.Default
	linux.GOOS = "linux"
	listed, err := linux.ImportDir(s.folderOf(path), 0)
	if err != nil {
		s.t.Fatal(err)
	}
	loaded := &sourcePackage{}
	for _, name := range listed.GoFiles {
		file, err := parser.ParseFile(s.files, filepath.Join(listed.Dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			s.t.Fatal(err)
		}
		loaded.files = append(loaded.files, file)
	}
	// Most imports are left out, so errors are expected. A constant that they spoil has no value, which fails its page.
	checker := types.Config{Importer: s, IgnoreFuncBodies: true, Error: func(error) {}}
	loaded.types, _ = checker.Check(path, s.files, loaded.files, nil)
	s.packages[path] = loaded
	return loaded
}

func (s *Source) folderOf(path string) string {
	if below, isOurs := strings.CutPrefix(path, module); isOurs {
		return filepath.Join(testenv.Root(), below)
	}
	// A test that was built with -trimpath does not know where Go is.
	root, err := exec.CommandContext(s.t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		s.t.Fatal(err)
	}
	return filepath.Join(strings.TrimSpace(string(root)), "src", path)
}

// Import gives the type checker only the packages from which our constants are computed.
// Reading all the others would take seconds.
func (s *Source) Import(path string) (*types.Package, error) {
	if path != "time" && !strings.HasPrefix(path, module) {
		return nil, errors.ErrUnsupported
	}
	return s.load(path).types, nil
}

// Constant is one constant of a package.
type Constant struct {
	*types.Const
	source *Source
	doc    *ast.CommentGroup
}

// Constants lists those of a package, such as app/board, in the order of its source.
func (s *Source) Constants(dir string) []Constant {
	loaded := s.load(module + dir)
	var all []Constant
	for _, file := range loaded.files {
		for _, declaration := range file.Decls {
			group, isGroup := declaration.(*ast.GenDecl)
			if !isGroup || group.Tok != token.CONST {
				continue
			}
			for _, spec := range group.Specs {
				value := spec.(*ast.ValueSpec)
				doc := value.Doc
				if !group.Lparen.IsValid() {
					doc = group.Doc
				}
				if declared, found := loaded.types.Scope().Lookup(value.Names[0].Name).(*types.Const); found {
					all = append(all, Constant{Const: declared, source: s, doc: doc})
				}
			}
		}
	}
	return all
}

// Values lists the constants of one type that a package declares.
func (s *Source) Values(dir, typeName string) []Constant {
	s.t.Helper()
	var values []Constant
	for _, c := range s.Constants(dir) {
		if c.Type().String() == module+dir+"."+typeName {
			values = append(values, c)
		}
	}
	if values == nil {
		s.t.Fatalf("%s declares no constant of type %s", dir, typeName)
	}
	return values
}

// Text is the value of a constant that is a string.
func (c Constant) Text() string { return constant.StringVal(c.Val()) }

// Meaning is the constant's doc comment, as Markdown for users.
func (c Constant) Meaning() string { return c.source.meaning(c.Name(), c.Pos(), c.doc) }

// Directive returns the words after a directive in the doc comment, such as //drover:limit.
func (c Constant) Directive(name string) (words []string, found bool) {
	for _, comment := range cmp.Or(c.doc, &ast.CommentGroup{}).List {
		if words := strings.Fields(comment.Text); words[0] == "//"+name {
			return words[1:], true
		}
	}
	return nil, false
}

// Field is one field of a struct.
type Field struct {
	*types.Var
	Tag    reflect.StructTag
	source *Source
}

// Fields lists those of a struct type that a package declares.
func (s *Source) Fields(dir, typeName string) []Field {
	s.t.Helper()
	return s.fieldsOf(s.lookup(dir, typeName).Type())
}

// fieldsOf looks through a list or a pointer, and takes an embedded struct's fields as the type's own.
func (s *Source) fieldsOf(t types.Type) []Field {
	var fields []Field
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return s.fieldsOf(t.Elem())
	case *types.Pointer:
		return s.fieldsOf(t.Elem())
	case *types.Struct:
		for i := range t.NumFields() {
			if t.Field(i).Embedded() {
				fields = append(fields, s.fieldsOf(t.Field(i).Type())...)
			} else {
				fields = append(fields, Field{t.Field(i), reflect.StructTag(t.Tag(i)), s})
			}
		}
	}
	return fields
}

// Fields is nil unless the field holds structs.
func (f Field) Fields() []Field { return f.source.fieldsOf(f.Type()) }

// Meaning is the field's doc comment, as Markdown for users.
func (f Field) Meaning() string {
	var doc *ast.CommentGroup
	for node := range f.source.Syntax(strings.TrimPrefix(f.Pkg().Path(), module)) {
		if field, isField := node.(*ast.Field); isField && field.Pos() == f.Pos() {
			doc = field.Doc
		}
	}
	return f.source.meaning(f.Name(), f.Pos(), doc)
}

// Syntax visits every node of a package's files.
func (s *Source) Syntax(dir string) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for _, file := range s.load(module + dir).files {
			for node := range ast.Preorder(file) {
				if !yield(node) {
					return
				}
			}
		}
	}
}

func (s *Source) lookup(dir, name string) types.Object {
	s.t.Helper()
	declared := s.load(module + dir).types.Scope().Lookup(name)
	if declared == nil {
		s.t.Fatalf("%s does not declare %s", dir, name)
	}
	return declared
}

// Declaration finds the syntax of a package's type or variable.
func (s *Source) Declaration(dir, name string) ast.Spec {
	s.t.Helper()
	declared := s.lookup(dir, name)
	for node := range s.Syntax(dir) {
		if spec, isSpec := node.(ast.Spec); isSpec && spec.Pos() == declared.Pos() {
			return spec
		}
	}
	s.t.Fatalf("%s of %s is no type and no variable", name, dir)
	return nil
}

// meaning turns "maxForm is the largest form." into "The largest form."
func (s *Source) meaning(name string, at token.Pos, doc *ast.CommentGroup) string {
	words := strings.Fields(doc.Text())
	if len(words) < 3 || words[0] != name || words[1] == "and" {
		s.t.Errorf("%s: the reference needs a doc comment that is about %s alone, and starts with its name", s.files.Position(at), name)
		return ""
	}
	words = words[1:]
	if words[0] == "is" || words[0] == "are" || words[0] == "means" {
		words = words[1:]
	}
	return Sentence(strings.Join(words, " "))
}
