package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// Paragraphs returns a Markdown text with its headings, lists, quotations, tables, code,
// emphasis and links. Its mentions, references and commands become code, its HTML
// becomes text, and its images become links.
//
// The text is parsed and written afresh, so nothing passes that Drover has not written itself.
func Paragraphs(s string) string { return (&writer{}).render(s) }

// IssueBody is Paragraphs for an issue's body, where headings, bold lines,
// checkboxes and links would mean something to Drover. It makes plain text of those.
func IssueBody(s string) string { return (&writer{flat: true}).render(s) }

// nothing stands in for goldmark's pattern of an email address, which would swallow backticks.
var nothing = regexp.MustCompile(`^\b\B`)

// reader is GitHub's Markdown without HTML, so that List<T> is text.
var reader = NewParser(parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(extension.NewTaskCheckBoxParser(), 10),
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewEmphasisParser(), 500),
		util.Prioritized(extension.NewStrikethroughParser(), 500),
		util.Prioritized(extension.NewLinkifyParser(extension.WithLinkifyEmailRegexp(nothing)), 999),
	),
	parser.WithParagraphTransformers(
		util.Prioritized(parser.LinkReferenceParagraphTransformer, 100),
		util.Prioritized(extension.NewTableParagraphTransformer(), 200),
	),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
))

const (
	// maxDepth bounds the nesting of blocks, since each level writes all that is in it again.
	maxDepth = 24
	// slack is how much a text may grow beyond twice its length. With it, 30,000 bytes still fit in a comment.
	slack = 1500
)

// writer writes one text.
type writer struct {
	flat bool
	// links are those that may keep a relative address.
	links  []string
	source []byte
	// room is the bytes that addresses may yet take. One definition can serve thousands of links.
	room    int
	tooDeep bool
}

// render falls back on a code block, which loses no word.
func (w *writer) render(s string) string {
	s = Printable(s)
	limit := 2*len(s) + slack
	w.source = []byte(s)
	w.room = limit
	root, err := reader.Parse(w.source, &Budget{})
	if err != nil {
		return Block(s)
	}
	written := w.children(root, 0)
	if w.tooDeep || w.room < 0 || len(written) > limit {
		return Block(s)
	}
	return written
}

func (w *writer) children(parent ast.Node, depth int) string {
	if depth > maxDepth {
		w.tooDeep = true
		return ""
	}
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		block := w.block(node, depth)
		switch {
		case block == "" || out.Len() == 0:
		case node.PreviousSibling().Kind() == ast.KindTextBlock && interruptsText.MatchString(block):
			out.WriteString("\n") // A blank line would space the whole list out.
		default:
			out.WriteString("\n\n")
		}
		out.WriteString(block)
	}
	return out.String()
}

var (
	// interruptsText matches the start of a list or of code that may follow text at once.
	interruptsText = regexp.MustCompile("^(?:- \\S|1\\. \\S|```+[a-z]*\n)")
	// highlighted leaves out languages such as mermaid, math and suggestion, which
	// GitHub acts on instead of showing.
	highlighted = regexp.MustCompile(`^(?:bash|c|console|cpp|csharp|css|diff|dockerfile|go|graphql|hcl|html|ini|java|javascript|js|json|jsx|` +
		`kotlin|lua|make|markdown|php|proto|py|python|ruby|rust|scala|sh|shell|sql|swift|toml|ts|tsx|typescript|xml|yaml|yml)$`)
	// alert is how a quotation starts that GitHub shows as a note or a warning.
	alert = regexp.MustCompile(`^\\\[(!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION))\\\]\n`)
)

func (w *writer) block(node ast.Node, depth int) string {
	switch node := node.(type) {
	case *ast.Heading:
		title := w.inline(node, inHeading)
		if w.flat || title == "" {
			return title
		}
		return strings.Repeat("#", node.Level) + " " + title
	case *ast.Paragraph, *ast.TextBlock:
		return w.unfolded(w.inline(node, inParagraph))
	case *ast.ThematicBreak:
		if depth > 0 {
			return "***" // After a bullet, dashes would be a rule outside the list.
		}
		return "---"
	case *ast.CodeBlock:
		return fenced("", string(node.Lines().Value(w.source)))
	case *ast.FencedCodeBlock:
		language := highlighted.FindString(strings.ToLower(string(node.Language(w.source))))
		return fenced(language, string(node.Lines().Value(w.source)))
	case *ast.Blockquote:
		return indent(alert.ReplaceAllString(w.children(node, depth+1), "[$1]\n"), "> ", "> ")
	case *ast.List:
		return w.list(node, depth+1)
	case *gfm.Table:
		return w.table(node)
	}
	return ""
}

// foldStart matches a written paragraph that only opens a folded section.
var foldStart = regexp.MustCompile(`^\\<details(?: open)?>\s*\\<summary>(?:\\<(?:b|strong)>)?([^<*\n]+?)(?:\\</(?:b|strong)>)?\\</summary>$`)

// unfolded gives a folded section a bold title in place of its tags, which would show as text.
func (w *writer) unfolded(paragraph string) string {
	if w.flat {
		return paragraph
	}
	if paragraph == `\</details>` {
		return ""
	}
	if match := foldStart.FindStringSubmatch(paragraph); match != nil {
		return "**" + strings.TrimSpace(match[1]) + "**"
	}
	return paragraph
}

func (w *writer) list(list *ast.List, depth int) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "- "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", min(list.Start+len(items), maxItemNumber))
		}
		items = append(items, indent(w.children(item, depth+1), marker, strings.Repeat(" ", len(marker))))
	}
	if list.IsTight {
		return strings.Join(items, "\n")
	}
	return strings.Join(items, "\n\n")
}

// maxItemNumber is the highest that starts an item.
const maxItemNumber = 999_999_999

// indent starts the first line with one prefix, and the others with another.
func indent(text, first, others string) string {
	var out strings.Builder
	prefix := first
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			prefix = strings.TrimRight(prefix, " ")
		}
		out.WriteString(prefix + line)
		prefix = "\n" + others
	}
	return out.String()
}

var rulers = map[gfm.Alignment]string{gfm.AlignNone: "---", gfm.AlignLeft: ":--", gfm.AlignRight: "--:", gfm.AlignCenter: ":-:"}

func (w *writer) table(table *gfm.Table) string {
	var ruler, rows []string
	for _, alignment := range table.Alignments {
		ruler = append(ruler, rulers[alignment])
	}
	addRow := func(cells []string) { rows = append(rows, "| "+strings.Join(cells, " | ")+" |") }
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, w.inline(cell, inCell))
		}
		addRow(cells)
		if row.Kind() == gfm.KindTableHeader {
			addRow(ruler)
		}
	}
	return strings.Join(rows, "\n")
}
