package markdown

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// commentOrCode matches code too, so that a comment that is shown as code stays.
	commentOrCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|<!--.*?-->")
	checkbox      = regexp.MustCompile(`^\[([ xX])\] +(\S.*)$`)
	boldLine      = regexp.MustCompile(`^\*\*([^*]*[^*\s])\*\*(:?)$`)
	rule          = regexp.MustCompile(`^(?:-{3,}|={3,})$`)
	tableRule     = regexp.MustCompile(`^\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$`)
	// link also matches the name of an emoji, with which templates mark headings and boxes.
	link = regexp.MustCompile(`\[[\pL\pN ,.'/_-]+\]\((?:https?://)?[\w./#?=&%~+-]+\)|\B:[a-z][a-z\d_]+:\B`)
)

// Description is Paragraphs for a text that fills in a template. It also keeps
// headings, checkboxes, quotations, tables and the given links, and drops comments.
func Description(s string, links []string) string {
	page := page{form: true, links: links}
	return page.render(WithoutComments(Printable(s)))
}

// Links lists the plain links and the emoji of a template, for Description.
func Links(template string) []string { return link.FindAllString(WithoutComments(template), -1) }

// WithoutComments drops the HTML comments in which a template gives its advice.
func WithoutComments(s string) string {
	return commentOrCode.ReplaceAllStringFunc(s, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return ""
	})
}

// writeForm takes from lines what only a Description keeps, and reports whether it did.
func (p *page) writeForm(lines []string) (rest []string, written bool) {
	line := strings.TrimSpace(lines[0])
	title := heading.FindStringSubmatch(lines[0])
	label := boldLine.FindStringSubmatch(line)
	switch {
	case title != nil:
		marks, _, _ := strings.Cut(line, " ")
		p.alone(marks + " " + p.words(title[1]))
	case label != nil:
		p.gap()
		p.lines = append(p.lines, "**"+p.words(label[1])+"**"+label[2])
		p.open = nil
	case strings.HasPrefix(line, ">"):
		p.lines = append(p.lines, strings.TrimSpace("> "+p.words(line[1:])))
		p.open = nil
	case rule.MatchString(line):
		p.lines = append(p.lines, line, "")
		p.open = nil
	case strings.Contains(line, "|") && len(lines) > 1 && tableRule.MatchString(strings.TrimSpace(lines[1])):
		return p.table(line, lines[2:]), true
	default:
		return lines, false
	}
	return lines[1:], true
}

func (p *page) table(header string, lines []string) (rest []string) {
	width := len(cells(header, -1))
	rows := []string{p.row(header, width), "|" + strings.Repeat(" --- |", width)}
	for len(lines) > 0 && strings.Contains(lines[0], "|") {
		rows = append(rows, p.row(lines[0], width))
		lines = lines[1:]
	}
	p.alone(strings.Join(rows, "\n"))
	return lines
}

// row joins further cells to the last, because GitHub would hide them. No bar is
// left in a cell, where it would cut a code span in two.
func (p *page) row(line string, width int) string {
	var row []string
	for _, cell := range cells(line, width) {
		row = append(row, p.words(strings.ReplaceAll(cell, "|", "¦")))
	}
	return "| " + strings.Join(row, " | ") + " |"
}

func cells(line string, most int) []string {
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "¦")
	return strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|", most)
}

// itemWords is words for the text of a list's item, which may start with a checkbox.
func (p *page) itemWords(text string) string {
	if box := checkbox.FindStringSubmatch(text); box != nil && p.form {
		return "[" + box[1] + "] " + p.words(box[2])
	}
	return p.words(text)
}

// words makes a line literal, except for the page's links.
func (p *page) words(line string) string {
	line = withoutEmphasis(line)
	var out strings.Builder
	done := 0
	for _, at := range link.FindAllStringIndex(line, -1) {
		found := line[at[0]:at[1]]
		// After an exclamation mark it would be an image.
		if !slices.Contains(p.links, found) || strings.HasSuffix(line[:at[0]], "!") {
			continue
		}
		out.WriteString(spaced(line[done:at[0]]) + found)
		done = at[1]
	}
	out.WriteString(spaced(line[done:]))
	return strings.TrimSpace(out.String())
}

// spaced makes part of a line literal, and keeps a space at either end.
func spaced(piece string) string {
	text := Text(withoutLinks(piece))
	if strings.HasPrefix(piece, " ") {
		text = " " + text
	}
	if strings.HasSuffix(piece, " ") || strings.HasSuffix(text, "!") {
		text = strings.TrimRight(text, " ") + " "
	}
	return text
}
