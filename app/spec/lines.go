package spec

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// People's lists and headings are often none to Markdown, so an issue is read
// line by line, with the parser saying which lines are code, quotes or tables.
type line struct {
	raw string
	// text has no indentation or bullet, and single spaces.
	text   string
	kind   lineKind
	indent int
	bullet bool
	// level ranks a heading or a label, 1 first. It is 0 for any other line.
	level int
	// groups says that the line is a label among a part's items, as in "**Errors**".
	groups bool
	// formal says that a title only gives the text a form, and says nothing by itself.
	formal bool
	// taken says that the line belongs to a part other than the spec.
	taken bool
}

type lineKind int

const (
	prose lineKind = iota
	blank
	// frame is a fence, a rule, an underline, a table's head or a line of tags.
	frame
	fencedCode
	indentedCode
	quoted
	tableRow
)

var (
	bullet = regexp.MustCompile(`^(?:(?:[-*+–—]|\(?(?:\d{1,3}|[a-z])[.)]|(?i:ac|r)-?\d{1,3}[.:)])(?: |$)|[•◦▪▫‣●○■·⁃☐☑✓✔✅] ?)(?:\[[ xX]?\](?: |$))?|^\[[ xX]?\](?: |$)`)
	// tightBullet lacks its space, and so needs a word after it.
	tightBullet = regexp.MustCompile("^(?:[-–—]|\\d{1,3}\\))([\\pL`].*)")
	frameLine   = regexp.MustCompile("^(?:(?:```+|~~~+)[^`]*|[-=*_ ]{3,}|=+|(?:</?\\w+> ?)+)$")
	// placeholder matches what stands in for an answer.
	placeholder  = regexp.MustCompile(`(?i)^[\pP\pS ]*(?:no response|none|n/?a|tb[cd]|to ?do)?[\pP\pS ]*$`)
	rowNumber    = regexp.MustCompile(`^\d{1,2}\.?$`)
	wordlessPath = regexp.MustCompile("^`?(?:\\.\\.?`?$|[.*~]*[/\\\\])")
)

func splitLines(shown *page) []*line {
	var lines []*line
	var starts []int
	offset := 0
	for raw := range strings.SplitSeq(shown.text, "\n") {
		lines, starts = append(lines, newLine(raw)), append(starts, offset)
		offset += len(raw) + 1
	}
	shown.walk(func(node ast.Node) {
		kind, special := kindOf(node)
		if !special {
			return
		}
		start, end := extent(node)
		if start < 0 {
			return
		}
		first, last := sort.SearchInts(starts, start+1)-1, sort.SearchInts(starts, max(end, start+1))-1
		if heading, ok := node.(*ast.Heading); ok {
			markHeading(lines, last, heading.Level)
			return
		}
		if node.Kind() == gfm.KindTableHeader {
			last++ // Its row of dashes.
		}
		for _, l := range lines[first:min(last+1, len(lines))] {
			if l.kind != quoted && (l.kind != blank || kind == fencedCode) {
				l.kind = kind
			}
		}
	})
	return lines
}

func kindOf(node ast.Node) (kind lineKind, special bool) {
	switch node.Kind() {
	case ast.KindFencedCodeBlock:
		return fencedCode, true
	case ast.KindCodeBlock:
		return indentedCode, true
	case gfm.KindTableHeader:
		return frame, true
	case gfm.KindTableRow:
		return tableRow, true
	}
	return prose, node.Kind() == ast.KindHeading
}

// markHeading marks the heading whose text ends on line i. Dashes under a
// sentence or a path make a heading by accident, and are taken as a rule.
func markHeading(lines []*line, i, level int) {
	l := lines[i]
	underlined := !strings.HasPrefix(l.text, "#")
	accident := underlined && (strings.ContainsAny(l.text, ".,`") || len(strings.Fields(l.text)) > maxTitleWords)
	if l.kind != prose || l.bullet || accident {
		return
	}
	l.level = level
	if underlined && i+1 < len(lines) && lines[i+1].kind != blank {
		lines[i+1].kind = frame
	}
}

func newLine(raw string) *line {
	l := &line{raw: raw, text: squeeze(raw)}
	for _, r := range strings.TrimSuffix(raw, strings.TrimLeftFunc(raw, unicode.IsSpace)) {
		if l.indent++; r == '\t' {
			l.indent += 3
		}
	}
	switch marker, tight := bullet.FindString(l.text), tightBullet.FindStringSubmatch(l.text); {
	case l.text == "":
		l.kind = blank
	case frameLine.MatchString(l.text):
		l.kind = frame
	case l.text[0] == '>':
		l.kind = quoted
	case marker != "":
		l.bullet, l.text = true, l.text[len(marker):]
	case tight != nil:
		l.bullet, l.text = true, tight[1]
	}
	return l
}

func (l *line) isEmpty() bool {
	return l.kind == blank || l.kind == frame || placeholder.MatchString(l.text) && !wordlessPath.MatchString(l.text)
}

func (l *line) cells() []string {
	var cells []string
	for cell := range strings.SplitSeq(strings.ReplaceAll(l.text, `\|`, "\x00"), "|") {
		if cell = strings.TrimSpace(cell); cell != "" && (cells != nil || !rowNumber.MatchString(cell)) {
			cells = append(cells, strings.ReplaceAll(cell, "\x00", "|"))
		}
	}
	return cells
}

// leftover returns the spec: the lines that no other part took, less a form's
// unanswered headings. Any other heading stays, since some people write in
// nothing else. said reports whether there is more than headings.
func leftover(lines []*line) (text string, said bool) {
	// covered is the level below which a heading has text under it.
	covered := 0
	unanswered := false
	for i, l := range slices.Backward(lines) {
		switch {
		case l.level > 0 && !l.taken:
			l.taken = l.level >= covered && (l.formal || unanswered)
			unanswered = false
			if !l.taken {
				covered = l.level
			} else if i+1 < len(lines) && lines[i+1].kind == frame {
				lines[i+1].taken = true
			}
		case l.taken:
		case l.kind == prose && strings.EqualFold(l.text, "_No response_"):
			l.taken = true
			unanswered = true
		case !l.isEmpty():
			covered = labelLevel + 1
			said = true
		}
	}
	if covered == 0 {
		return "", false
	}
	var spec strings.Builder
	gap := true
	for _, l := range lines {
		switch {
		case l.taken || l.kind == blank && gap:
		case l.kind == fencedCode:
			spec.WriteString(l.raw + "\n")
		default:
			spec.WriteString(strings.TrimRightFunc(l.raw, unicode.IsSpace) + "\n")
			gap = l.kind == blank
		}
	}
	return strings.TrimRight(spec.String(), "\n"), said
}
