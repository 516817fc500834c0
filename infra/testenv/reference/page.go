// Package reference writes the pages of docs/reference from the program itself.
// A test builds a Page, and Check compares it with the committed file.
package reference

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drover/drover/infra/testenv"
)

var update = flag.Bool("update", false, "write the generated files in docs afresh")

// Page is a page of Markdown that is being written.
type Page struct {
	t    testing.TB
	text strings.Builder
}

// NewPage starts a page. Its first line tells an editor how to write it again.
func NewPage(t testing.TB, title string) *Page {
	t.Helper()
	p := &Page{t: t}
	fmt.Fprintf(&p.text, "<!-- Generated from the source. Do not edit; run: %s -->\n\n# %s\n", updateCommand(t), title)
	return p
}

// Section adds a heading of the second level.
func (p *Page) Section(title string) { p.Paragraph("## " + title) }

// Subsection adds a heading of the third level.
func (p *Page) Subsection(title string) { p.Paragraph("### " + title) }

// Paragraph adds a block of Markdown.
func (p *Page) Paragraph(markdown string) { p.text.WriteString("\n" + markdown + "\n") }

// Table starts a table, to which Row adds.
func (p *Page) Table(columns ...string) {
	p.text.WriteString("\n")
	p.Row(columns...)
	p.text.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
}

var inCell = strings.NewReplacer("|", `\|`, "\n", " ")

// Row adds a row whose cells are Markdown.
func (p *Page) Row(cells ...string) {
	for _, cell := range cells {
		p.text.WriteString("| " + inCell.Replace(cell) + " ")
	}
	p.text.WriteString("|\n")
}

// Check compares the page with its file in docs/reference.
func (p *Page) Check(name string) {
	p.t.Helper()
	CheckFile(p.t, "reference/"+name, p.text.String())
}

// CheckFile fails the test unless a file in docs has this text. With -update, it writes the file.
func CheckFile(t testing.TB, name, text string) {
	t.Helper()
	path := filepath.Join(testenv.Root(), "docs", name)
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	committed, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run: %s", err, updateCommand(t))
	}
	if diff := cmp.Diff(strings.Split(string(committed), "\n"), strings.Split(text, "\n")); diff != "" {
		t.Errorf("docs/%s is stale; run: %s\n%s", name, updateCommand(t), diff)
	}
}

func updateCommand(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	return "go test ." + strings.TrimPrefix(dir, testenv.Root()) + " -run TestReference -update"
}

// Code sets each value as code, with commas between them. It leaves empty ones out.
func Code[T ~string](values ...T) string {
	var spans []string
	for _, value := range values {
		if value != "" {
			spans = append(spans, "`"+string(value)+"`")
		}
	}
	return strings.Join(spans, ", ")
}

var markup = strings.NewReplacer("*", `\*`, "<", `\<`, "[", `\[`, "$", `\$`, "~", `\~`)

// Text keeps Markdown from misreading plain text. What is between backticks stays code.
func Text(plain string) string {
	parts := strings.Split(plain, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = markup.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

// Sentence is like Text, and adds a capital and a full stop where they are missing.
func Sentence(plain string) string {
	if plain == "" {
		return ""
	}
	return Text(strings.ToUpper(plain[:1]) + strings.TrimSuffix(plain[1:], ".") + ".")
}
