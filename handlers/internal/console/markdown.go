package console

import (
	"html"
	"html/template"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/drover/drover/app/markdown"
)

// Past these limits, or the parser's own, a text is shown plain, and so still whole.
// They bound the size of a page.
const (
	// maxProse is the longest Markdown that is rendered. A longer text is shown plain.
	//
	//drover:limit console bytes
	maxProse = 32 << 10
	// maxCells is the most table cells of a text that is rendered.
	//
	//drover:limit console
	maxCells = 10_000
	// maxNesting is the depth of quotes and lists from which a text is shown plain.
	//
	//drover:limit console
	maxNesting = 20
	// maxWord bounds the search for an address, which starts anew at each mark in a word.
	maxWord = 2000
)

var deeplyNested = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){` + strconv.Itoa(maxNesting) + `}`)

// renderer has no parser for HTML, which therefore stays text. So do definitions of
// links, which would hide their words and be written out again at every use.
var renderer = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithASTTransformers(util.Prioritized(tamer{}, 0)),
	)),
	goldmark.WithExtensions(extension.Strikethrough, extension.Linkify, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
)

func without[Parser comparable](parsers []util.PrioritizedValue, unwanted Parser) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return p.Value == any(unwanted) })
}

var proseParser = markdown.NewParser(renderer.Parser())

func renderMarkdown(source string) (template.HTML, error) {
	if len(source) > maxProse || mostCells(source) > maxCells || deeplyNested.MatchString(source) || hasEndlessWord(source) {
		return renderPlain(source), nil
	}
	root, refusal := proseParser.Parse([]byte(source), new(markdown.Budget))
	if refusal != nil {
		return renderPlain(source), nil
	}
	var out strings.Builder
	err := renderer.Renderer().Render(&out, []byte(source), root)
	return template.HTML(out.String()), err
}

func renderPlain(source string) template.HTML {
	return template.HTML("<pre>" + html.EscapeString(source) + "</pre>")
}

func hasEndlessWord(source string) bool {
	return slices.ContainsFunc(strings.Fields(source), func(word string) bool { return len(word) > maxWord && strings.ContainsAny(word, "(*_~") })
}

// mostCells allows for every short row of a table being filled up to its head's width.
func mostCells(source string) (cells int) {
	width := 0
	for line := range strings.Lines(source) {
		if strings.Trim(line, " \t\r\n") == "" {
			width = 0
		}
		width = max(width, strings.Count(line, "|"))
		cells += width
	}
	return cells
}

// tamer ranks headings below the page's, makes links of images, and leaves
// only the links that lead to the web.
type tamer struct{}

var webAddress = regexp.MustCompile(`(?i)^https?://`)

func (tamer) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	var nodes []ast.Node
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			nodes = append(nodes, node)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range nodes {
		switch node := node.(type) {
		case *ast.Heading:
			node.Level = max(node.Level, 3)
		case *ast.Image:
			relink(node, node.Destination)
		case *ast.Link:
			relink(node, node.Destination)
		case *ast.AutoLink:
			if !webAddress.Match(node.URL(reader.Source())) {
				node.Parent().ReplaceChild(node.Parent(), node, ast.NewString(node.Label(reader.Source())))
			}
		}
	}
}

// relink puts a plain link in a node's place, or else only its words.
func relink(node ast.Node, destination []byte) {
	var holder ast.Node = ast.NewEmphasis(1)
	if webAddress.Match(destination) {
		link := ast.NewLink()
		link.Destination, holder = destination, link
	}
	if !node.HasChildren() {
		holder.AppendChild(holder, ast.NewString(destination))
	}
	for node.HasChildren() {
		holder.AppendChild(holder, node.FirstChild())
	}
	node.Parent().ReplaceChild(node.Parent(), node, holder)
}

var codeSpan = regexp.MustCompile("`([^`\n]+)`")

// renderWords is for Drover's own texts, which are plain apart from `code spans`.
func renderWords(words string) template.HTML {
	return template.HTML(codeSpan.ReplaceAllString(html.EscapeString(words), "<code>$1</code>"))
}
