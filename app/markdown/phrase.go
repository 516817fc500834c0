package markdown

import (
	"slices"
	"strings"
)

// String writes the pieces, and makes sure that no line of them starts a block.
func (p *phrase) String() string {
	pieces := joined(p.pieces)
	dollars := 0
	for _, piece := range pieces {
		dollars += strings.Count(piece.text, "$")
	}
	var out strings.Builder
	for i, piece := range pieces {
		switch {
		case piece.markup:
			out.WriteString(piece.text)
		case piece.code:
			out.WriteString(span(p.fitted(piece.text)))
		default:
			text := escaped(piece.text, dollars > 1)
			// Before a link it would make an image, and after a bracket a caret would make a footnote.
			if strings.HasSuffix(text, "!") && i+1 < len(pieces) && pieces[i+1].text == "[" {
				text = strings.TrimSuffix(text, "!") + `\!`
			}
			if strings.HasPrefix(text, "^") {
				text = `\` + text
			}
			out.WriteString(text)
		}
	}
	lines := strings.Split(out.String(), "\n")
	for i, line := range lines {
		lines[i] = withoutBlockStart(strings.TrimSpace(line))
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	if p.place == inCell {
		return strings.Join(lines, "<br>")
	}
	return strings.Join(lines, "\n")
}

// fitted keeps a bar in code from ending a cell. After a backslash, parsers disagree on how to.
func (p *phrase) fitted(code string) string {
	if p.place != inCell {
		return code
	}
	return strings.NewReplacer(`\|`, `\¦`, "|", `\|`).Replace(code)
}
