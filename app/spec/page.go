package spec

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/drover/drover/app/markdown"
)

// reader reads Markdown as GitHub does. It leaves out the footnote transformer,
// which would drop the very footnotes that are to be found.
var reader = markdown.NewParser(goldmark.New(
	goldmark.WithExtensions(extension.Table),
	goldmark.WithParserOptions(
		parser.WithBlockParsers(util.Prioritized(extension.NewFootnoteBlockParser(), 999)),
		parser.WithInlineParsers(util.Prioritized(extension.NewFootnoteParser(), 101)),
	),
).Parser())

// A page is a parsed text, with what is known about each of its bytes.
type page struct {
	text         string
	root         ast.Node
	code, hidden []bool
	// unknownTags were most likely meant as text, like the one in List<String>.
	unknownTags []string
	// unknownTagStarts has the offset of each such tag, and of each that closes one.
	unknownTagStarts []int
	// usedLabels holds the labels that links refer to.
	usedLabels map[string]bool
	// hiddenFrom is the offset from which all is hidden, and unclosed holds the
	// tags that no end follows. They spare going through the text again.
	hiddenFrom int
	unclosed   map[string]bool
}

func parse(source string, budget *markdown.Budget) (*page, error) {
	root, err := reader.Parse([]byte(source), budget)
	if err != nil {
		return nil, err
	}
	return &page{
		text:       source,
		root:       root,
		code:       make([]bool, len(source)),
		hidden:     make([]bool, len(source)),
		usedLabels: map[string]bool{},
		hiddenFrom: len(source),
		unclosed:   map[string]bool{},
	}, nil
}

// render parses source and marks all that GitHub would not show of it.
func render(source string, budget *markdown.Budget) (*page, error) {
	p, err := parse(source, budget)
	if err != nil {
		return nil, err
	}
	p.walk(p.markCode)
	p.walk(p.hideUnshown)
	p.walk(p.hideDefinition)
	p.hideStrayComments()
	p.hideInvisibleEntities()
	return p, nil
}

func (p *page) visible() string {
	var shown strings.Builder
	for i, hidden := range p.hidden {
		if !hidden {
			shown.WriteByte(p.text[i])
		}
	}
	return shown.String()
}

func (p *page) walk(visit func(ast.Node)) { walk(p.root, visit) }

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

func (p *page) hide(start, end int) { mark(p.hidden, start, end) }

func (p *page) hideRest(start int) {
	p.hide(start, p.hiddenFrom)
	p.hiddenFrom = min(p.hiddenFrom, start)
}

func mark(bytes []bool, start, end int) {
	for i := max(start, 0); i < min(end, len(bytes)); i++ {
		bytes[i] = true
	}
}

func (p *page) lineEnd(from int) int {
	if length := strings.IndexByte(p.text[from:], '\n'); length >= 0 {
		return from + length
	}
	return len(p.text)
}

// extent returns where the content of node starts and ends. Both are -1 for a
// node without any.
func extent(node ast.Node) (start, end int) {
	start, end = -1, -1
	add := func(segments ...text.Segment) {
		for _, segment := range segments {
			if start < 0 || segment.Start < start {
				start = segment.Start
			}
			end = max(end, segment.Stop)
		}
	}
	all := func(segments *text.Segments) { add(segments.Sliced(0, segments.Len())...) }
	walk(node, func(node ast.Node) {
		if node.Type() == ast.TypeBlock {
			all(node.Lines())
		}
		switch node := node.(type) {
		case *ast.Text:
			add(node.Segment)
		case *ast.RawHTML:
			all(node.Segments)
		case *ast.HTMLBlock:
			if node.HasClosure() {
				add(node.ClosureLine)
			}
		}
	})
	return start, end
}

func (p *page) markCode(node ast.Node) {
	switch node.(type) {
	case *ast.CodeSpan, *ast.CodeBlock, *ast.FencedCodeBlock:
		start, end := extent(node)
		mark(p.code, start, end)
	}
}

var language = regexp.MustCompile(`^[\w+#.-]{0,20}`)

func (p *page) hideUnshown(node ast.Node) {
	switch node := node.(type) {
	case *ast.HTMLBlock, *ast.RawHTML:
		p.hideHTML(extent(node))
	case *ast.Link:
		p.hideInLink(node, node.Destination, node.Title, node.Reference)
	case *ast.Image:
		p.hide(extent(node))
		p.hideInLink(node, node.Destination, node.Title, node.Reference)
	case *ast.FencedCodeBlock:
		if node.Info != nil {
			info := node.Info.Segment
			p.hide(info.Start+len(language.FindString(p.text[info.Start:info.Stop])), info.Stop)
		}
	case *gfm.Footnote:
		if _, end := extent(node); node.Index < 0 {
			p.hide(node.Pos(), max(end, p.lineEnd(node.Pos())))
		}
	case *gfm.TableRow: // Cells beyond the header's are dropped.
		if _, end := extent(node); end >= 0 {
			if rest := p.text[end:p.lineEnd(end)]; strings.Trim(rest, "| \t") != "" {
				p.hide(end+strings.IndexByte(rest, '|')+1, end+len(rest))
			}
		}
	}
}

var (
	linkTail = regexp.MustCompile(`(?s)\]\(([\s>]*(?:<(?:\\.|[^>\\])*>|\S*?))` +
		`([\s>]+(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\((?:\\.|[^)\\])*\)))?[\s>]*\)`)
	linkLabel = regexp.MustCompile(`(?s)\](\[(?:\\.|[^\]\\])+\])`)
)

// hideInLink keeps a link's text, and its address if that is one and can be
// seen by pointing at the link.
func (p *page) hideInLink(link ast.Node, address, title []byte, reference *ast.ReferenceLink) {
	_, end := extent(link)
	end = max(end, link.Pos())
	hideGroup := func(pattern *regexp.Regexp, group int) {
		if at := pattern.FindStringSubmatchIndex(p.text[end:]); at != nil {
			p.hide(end+at[2*group], end+at[2*group+1])
		}
	}
	unseen := hasSpace(address) || link.Kind() == ast.KindLink && !link.HasChildren()
	switch {
	case reference == nil:
		if unseen {
			hideGroup(linkTail, 1)
		}
		if len(title) > 0 {
			hideGroup(linkTail, 2)
		}
	case reference.Type == ast.ReferenceLinkFull && (unseen || hasSpace(reference.Value)):
		hideGroup(linkLabel, 1)
	case !unseen:
		p.usedLabels[util.ToLinkReference(reference.Value)] = true
	}
}

func hasSpace(text []byte) bool { return len(strings.Fields(string(text))) > 1 }

var definitionHead = regexp.MustCompile(`(?s)^\s*\[(?:\\.|[^\]\\])+\]:[\s>]*\S+`)

// hideDefinition keeps the label and address of a definition that a link uses.
func (p *page) hideDefinition(node ast.Node) {
	definition, ok := node.(*ast.LinkReferenceDefinition)
	if !ok {
		return
	}
	start, end := extent(node)
	if label := util.ToLinkReference(definition.Label); p.usedLabels[label] {
		delete(p.usedLabels, label) // Only the first definition counts.
		start += len(definitionHead.FindString(p.text[start:end]))
	}
	p.hide(start, end)
}
