package reference

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/drover/drover/infra/testenv"
)

// Files lists the project's own files that end in a suffix, by their paths from its root.
func Files(t testing.TB, suffix string) []string {
	t.Helper()
	var names []string
	err := fs.WalkDir(os.DirFS(testenv.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "dist", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(name, suffix):
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// Read returns a file of the project, by its path from the root.
func Read(t testing.TB, name string) string {
	t.Helper()
	content, err := fs.ReadFile(os.DirFS(testenv.Root()), name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Document is what tests check of a page of the manual.
type Document struct {
	// Name is its path from the project's root.
	Name string
	// Links has the addresses of its links and pictures.
	Links    []string
	Headings []string
	Examples []Example
}

// Example is a fenced block of code.
type Example struct{ Language, Text string }

// Manual reads the pages at the project's root and in docs, both generated and written by hand.
func Manual(t testing.TB) []Document {
	t.Helper()
	var documents []Document
	for _, name := range Files(t, ".md") {
		if path.Dir(name) == "." || strings.HasPrefix(name, "docs/") {
			documents = append(documents, parseDocument(name, []byte(Read(t, name))))
		}
	}
	return documents
}

var htmlAddress = regexp.MustCompile(`\b(?:href|src|srcset)="([^"]+)"`)

func parseDocument(name string, source []byte) Document {
	document := Document{Name: name}
	addHTML := func(html []byte) {
		for _, match := range htmlAddress.FindAllSubmatch(html, -1) {
			document.Links = append(document.Links, string(match[1]))
		}
	}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	visit(root, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Link:
			document.Links = append(document.Links, string(node.Destination))
		case *ast.Image:
			document.Links = append(document.Links, string(node.Destination))
		case *ast.HTMLBlock:
			addHTML(node.Lines().Value(source))
		case *ast.RawHTML:
			addHTML(node.Segments.Value(source))
		case *ast.Heading:
			document.Headings = append(document.Headings, wordsOf(node, source))
		case *ast.FencedCodeBlock:
			document.Examples = append(document.Examples, Example{string(node.Language(source)), string(node.Lines().Value(source))})
		}
	})
	return document
}

func wordsOf(heading ast.Node, source []byte) string {
	var words strings.Builder
	visit(heading, func(node ast.Node) {
		if piece, isText := node.(*ast.Text); isText {
			words.Write(piece.Value(source))
		}
	})
	return words.String()
}

func visit(node ast.Node, each func(ast.Node)) {
	each(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, each)
	}
}
