package markdown

import (
	"regexp"
	"strings"
)

var (
	fenceLine = regexp.MustCompile("^( *)(```+|~~~+) *([^`]*)$")
	listItem  = regexp.MustCompile(`^( *)(?:[-*+•]|(\d{1,9})[.)]) +(\S.*)$`)
	heading   = regexp.MustCompile(`^ {0,3}#{1,6} +(\S.*)$`)
	// highlighted leaves out languages such as mermaid and math, which GitHub
	// draws instead of showing.
	highlighted = regexp.MustCompile(`^(?:bash|c|console|cpp|css|diff|go|html|java|js|json|jsx|python|ruby|rust|sh|sql|toml|ts|tsx|yaml)$`)
)

// Paragraphs is Text for many lines. It keeps paragraphs, lists and code blocks,
// and makes plain text of headings, emphasis and links.
func Paragraphs(s string) string { return new(page).render(Printable(s)) }

func (p *page) render(s string) string {
	for lines := strings.Split(s, "\n"); len(lines) > 0; {
		lines = p.write(lines)
	}
	return strings.TrimSpace(strings.Join(p.lines, "\n"))
}

type page struct {
	// form is true for a Description, and links are the ones that it keeps.
	form  bool
	links []string

	lines []string
	// open holds the list items that the next line may be nested in.
	open []openItem
}

type openItem struct {
	indent  int // in the source
	content int // the column of its text on the page
}

// write takes one line or one code block from lines, and returns the rest.
func (p *page) write(lines []string) []string {
	if p.form && !indented(lines[0]) {
		if rest, written := p.writeForm(lines); written {
			return rest
		}
	}
	line := strings.ReplaceAll(lines[0], "\t", "    ")
	item, title := listItem.FindStringSubmatch(line), heading.FindStringSubmatch(line)
	switch fence := fenceLine.FindStringSubmatch(line); {
	case strings.TrimSpace(line) == "":
		p.gap()
	case fence != nil:
		return p.fencedCode(fence[1], fence[2], fence[3], lines[1:])
	case item != nil:
		p.item(len(item[1]), item[2], item[3])
	case title != nil:
		p.alone(p.words(title[1]))
	case indented(line) && p.open == nil && p.atGap():
		return p.indentedCode(lines)
	default:
		if p.atGap() {
			p.open = nil
		}
		p.lines = append(p.lines, p.words(line))
	}
	return lines[1:]
}

func (p *page) item(indent int, number, text string) {
	for len(p.open) > 0 && p.open[len(p.open)-1].indent >= indent {
		p.open = p.open[:len(p.open)-1]
	}
	marker := "- "
	if number != "" {
		marker = number + ". "
	}
	if len(p.open) > 0 {
		marker = strings.Repeat(" ", p.open[len(p.open)-1].content) + marker
	}
	p.open = append(p.open, openItem{indent, len(marker)})
	p.lines = append(p.lines, marker+p.itemWords(text))
}

func (p *page) fencedCode(indent, fence, language string, lines []string) (rest []string) {
	var code []string
	for i, line := range lines {
		if closes(fence, line) {
			rest = lines[i+1:]
			break
		}
		code = append(code, strings.TrimPrefix(line, indent))
	}
	p.alone(fenced(highlighted.FindString(language), strings.Join(code, "\n")))
	return rest
}

func closes(fence, line string) bool {
	bare := strings.TrimSpace(line)
	return strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == ""
}

func (p *page) indentedCode(lines []string) (rest []string) {
	var code []string
	for ; len(lines) > 0; lines = lines[1:] {
		line := strings.ReplaceAll(lines[0], "\t", "    ")
		if line != "" && !indented(line) {
			break
		}
		code = append(code, strings.TrimPrefix(line, "    "))
	}
	p.alone(fenced("", strings.Join(code, "\n")))
	return lines
}

// alone writes a block outside any list.
func (p *page) alone(block string) {
	p.gap()
	p.lines, p.open = append(p.lines, block, ""), nil
}

func (p *page) gap() {
	if !p.atGap() {
		p.lines = append(p.lines, "")
	}
}

func (p *page) atGap() bool { return len(p.lines) == 0 || p.lines[len(p.lines)-1] == "" }

func indented(line string) bool { return strings.HasPrefix(line, "    ") }
