package site

import (
	"bytes"
	"html/template"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown renders a text of a repository's. It leaves raw HTML and dangerous
// links out, and keeps line breaks as GitHub's comments do.
func markdown(repo, source string) (template.HTML, error) {
	converter := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(referenceParser{repo}, 0))),
		goldmark.WithRendererOptions(html.WithHardWraps()),
	)
	var out bytes.Buffer
	err := converter.Convert([]byte(source), &out)
	return template.HTML(out.String()), err
}

var reference = regexp.MustCompile(`^#(\d+)\b`)

// referenceParser makes a link of "#12".
type referenceParser struct{ repo string }

func (referenceParser) Trigger() []byte { return []byte{'#'} }

func (p referenceParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	match := reference.FindSubmatch(line)
	// After a word it belongs to another repository's name, and after an ampersand to an entity.
	before := block.PrecendingCharacter()
	if match == nil || before != '(' && !util.IsSpaceRune(before) {
		return nil
	}
	block.Advance(len(match[0]))
	link := ast.NewLink()
	link.Destination = append([]byte("/"+p.repo+"/issues/"), match[1]...)
	link.AppendChild(link, ast.NewTextSegment(segment.WithStop(segment.Start+len(match[0]))))
	return link
}
