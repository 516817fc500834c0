package markdown

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// place is the kind of block that holds a text.
type place int

const (
	inParagraph place = iota
	inHeading
	inCell
)

// phrase is the content of one block, on its way from the parser's nodes to Markdown.
type phrase struct {
	*writer
	place  place
	pieces []piece
	// prose is gathered until something else comes, since a mention may span several nodes.
	prose strings.Builder
	// tail is the last few characters that a reader sees.
	tail   string
	inLink bool
	// marks are those of the emphasis that is open.
	marks []string
}

var (
	webAddress = regexp.MustCompile(`(?i)^https?://\S+$`)
	// endsInKeyword and issueAddress make a pair by which GitHub closes an issue.
	endsInKeyword = regexp.MustCompile(`(?i)\b(?:clos(?:e|es|ed)|fix(?:es|ed)?|resolv(?:e|es|ed))\W*$`)
	issueAddress  = regexp.MustCompile(`(?i)/(?:issues|pull)/\d`)
	// command matches a line that Drover or another bot might obey.
	command   = regexp.MustCompile(`(?m)^[\t\p{Zs}]*/\pL[^\s*]*`)
	lineBreak = regexp.MustCompile(`(?i)<br ?/?>`)
	// notEmphasis matches what only looks like it, as in __init__ and src/**/a/**.
	notEmphasis   = regexp.MustCompile(`^(?:__[a-z]+__|\*\*?/(?:\S*/)?\*\*?)`)
	addressEscape = strings.NewReplacer("(", "%28", ")", "%29", "$", "%24", "|", "%7C", "`", "%60", "<", "%3C", ">", "%3E", `\`, "%5C")
)

func (w *writer) inline(block ast.Node, place place) string {
	p := &phrase{writer: w, place: place}
	p.addChildren(block)
	if place == inCell && block.NextSibling() == nil {
		p.addProse(p.surplusCells(block))
	}
	p.flush()
	return p.String()
}

// surplusCells is what a row has after its last column, which GitHub would hide.
func (p *phrase) surplusCells(last ast.Node) string {
	if last.Lines().Len() == 0 {
		return ""
	}
	rest, _, _ := bytes.Cut(p.source[last.Lines().At(0).Stop:], []byte("\n"))
	return strings.TrimRight(string(rest), "| \t")
}

func (p *phrase) addChildren(parent ast.Node) {
	for node := parent.FirstChild(); node != nil && p.room >= 0; node = node.NextSibling() {
		p.add(node)
	}
}

func (p *phrase) add(node ast.Node) {
	switch node := node.(type) {
	case *ast.Text:
		p.addProse(unescaped(node.Value(p.source)))
		if node.SoftLineBreak() || node.HardLineBreak() {
			p.addLineBreak()
		}
	case *ast.CodeSpan:
		p.addCode(p.rawText(node))
	case *ast.Emphasis:
		p.addEmphasis(node, strings.Repeat("*", node.Level))
	case *gfm.Strikethrough:
		p.addEmphasis(node, "~~")
	case *gfm.TaskCheckBox:
		p.addCheckbox(node.IsChecked)
	case *ast.AutoLink:
		p.addAddress(string(node.URL(p.source)), string(node.Label(p.source)))
	case *ast.Link:
		p.addLink(node, node.Destination)
	case *ast.Image:
		p.addLink(node, node.Destination) // An image would be fetched without a click.
	}
}

// unescaped resolves backslashes and entities, which goldmark does only on its way to HTML.
func unescaped(text []byte) string {
	if !bytes.ContainsAny(text, `\&`) {
		return string(text)
	}
	var page htmlBuffer
	goldhtml.DefaultWriter.Write(&page, text)
	return strings.ReplaceAll(Printable(html.UnescapeString(page.String())), "\n", " ")
}

// htmlBuffer is the buffered writer that goldmark asks for.
type htmlBuffer struct{ bytes.Buffer }

func (b *htmlBuffer) Buffered() int { return b.Len() }
func (b *htmlBuffer) Flush() error  { return nil }

// rawText is a node's words without their markup, on one line.
func (p *phrase) rawText(parent ast.Node) string {
	var text strings.Builder
	_ = ast.Walk(parent, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor never fails.
		if leaf, isText := node.(*ast.Text); isText && entering {
			text.Write(leaf.Value(p.source))
		}
		return ast.WalkContinue, nil
	})
	return strings.ReplaceAll(text.String(), "\n", " ")
}

func (p *phrase) addLineBreak() {
	if p.place == inParagraph && !p.inLink {
		p.addProse("\n")
	} else {
		p.addProse(" ")
	}
}

func (p *phrase) addProse(text string) {
	p.prose.WriteString(text)
	p.show(text)
}

func (p *phrase) show(text string) {
	const kept = 40
	p.tail += text
	p.tail = p.tail[max(len(p.tail)-kept, 0):]
}

func (p *phrase) addCode(code string) {
	if strings.TrimSpace(code) == "" {
		p.addProse(code)
		return
	}
	p.flush()
	p.pieces = append(p.pieces, piece{text: code, code: true})
	p.show(code)
}

func (p *phrase) addMarkup(markup string) {
	p.flush()
	p.pieces = append(p.pieces, piece{text: markup, markup: true})
}

// flush turns the gathered prose into pieces.
func (p *phrase) flush() {
	prose := p.prose.String()
	p.prose.Reset()
	if p.place == inCell {
		prose = lineBreak.ReplaceAllString(prose, "\n")
	}
	done := 0
	for _, at := range command.FindAllStringIndex(prose, -1) {
		if at[0] == 0 && len(p.pieces) > 0 && !p.pieces[len(p.pieces)-1].markup {
			continue // It follows code, as in `a`/b.
		}
		p.pieces = append(p.pieces, liveWords(prose[done:at[0]], mentionOrReference)...)
		p.pieces = append(p.pieces, piece{text: strings.TrimSpace(prose[at[0]:at[1]]), code: true})
		done = at[1]
	}
	p.pieces = append(p.pieces, liveWords(prose[done:], mentionOrReference)...)
}

func (p *phrase) addCheckbox(checked bool) {
	box := "[ ] "
	if checked {
		box = "[x] "
	}
	if p.flat {
		p.addProse(box)
	} else {
		p.addMarkup(box)
	}
}

func (p *phrase) addEmphasis(node ast.Node, mark string) {
	if typed := p.typedMark(node, len(mark)); typed != "" {
		p.addProse(typed)
		p.addChildren(node)
		p.addProse(typed)
		return
	}
	if p.flat || slices.Contains(p.marks, mark) {
		p.addChildren(node)
		return
	}
	p.marks = append(p.marks, mark)
	p.addMarkup(mark)
	p.addChildren(node)
	p.addMarkup(mark)
	p.marks = p.marks[:len(p.marks)-1]
}

// typedMark is the mark around a name or a path that was not meant as emphasis, or empty.
func (p *phrase) typedMark(node ast.Node, length int) string {
	text, isText := node.FirstChild().(*ast.Text)
	if !isText || text.Segment.Start < length {
		return ""
	}
	const longest = 200
	typed := p.source[text.Segment.Start-length:]
	if !notEmphasis.Match(typed[:min(len(typed), longest)]) {
		return ""
	}
	return string(typed[:length])
}

// mayLink is false for an address that is not on the web, or that would close an issue.
func (p *phrase) mayLink(address string) bool {
	closes := issueAddress.MatchString(address) && endsInKeyword.MatchString(p.tail)
	return !p.flat && !p.inLink && !closes && webAddress.MatchString(address)
}

func (p *phrase) addAddress(address, typed string) {
	if !p.mayLink(address) {
		p.addCode(typed)
		return
	}
	p.addMarkup("<" + escapedAddress(address) + ">")
	p.show(address)
}

func (p *phrase) addLink(node ast.Node, destination []byte) {
	p.room -= len(destination)
	address := unescaped(destination)
	label := strings.TrimSpace(p.rawText(node))
	switch {
	case p.inLink:
		p.addChildren(node)
	case label == "" || webAddress.MatchString(label):
		p.addAddress(address, cmp.Or(address, label)) // One address must not pass for another.
	case p.mayLink(address) || slices.Contains(p.links, "["+label+"]("+address+")"):
		p.addMarkup("[")
		p.inLink = true
		p.addChildren(node)
		p.inLink = false
		p.addMarkup("](" + escapedAddress(address) + ")")
	// Some agents link each file that they name to its place on the runner.
	case address == label || strings.HasPrefix(address, "/") && strings.Contains(address, "/"+label):
		p.addCode(label)
	case address == "" || address[0] == '#':
		p.addChildren(node)
	default:
		p.addChildren(node)
		p.addProse(" (")
		p.addCode(address)
		p.addProse(")")
	}
}

func escapedAddress(address string) string {
	return addressEscape.Replace(string(util.URLEscape([]byte(address), false)))
}
