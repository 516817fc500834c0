package prompt

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// row is a coder's word on one requirement or comment.
type row struct {
	// id is in lower case.
	id, text string
}

// rowStart allows for the bullets, boxes, emphasis and table bars that models add.
var rowStart = regexp.MustCompile("(?i)^(?:[-*+•–|]\\s*)?(?:\\[[x ]\\]\\s*)?[*_`]*([rc][0-9]+)[*_`]*\\s*[-–—:|](?:[*_`]+\\s)?\\s*(.*)$")

// rows reads the rows of a coder's messages, in order. What stands in a code
// block or a quotation is an example or an echo, and is no row.
func rows(messages []string) []row {
	var found []row
	for _, message := range messages {
		source := []byte(message)
		walk(source, func(node ast.Node) bool {
			if node.Kind() != ast.KindParagraph && node.Kind() != ast.KindTextBlock {
				return node.Kind() != ast.KindBlockquote
			}
			found = append(found, rowsOf(string(node.Lines().Value(source)))...)
			return false
		})
	}
	return found
}

// rowsOf gives each row of a paragraph the lines up to the next.
func rowsOf(paragraph string) []row {
	var found []row
	var text strings.Builder
	for line := range strings.Lines(paragraph) {
		line = strings.Trim(line, " \t\r\n|")
		switch match := rowStart.FindStringSubmatch(line); {
		case match != nil:
			found = append(found, row{id: strings.ToLower(match[1])})
			text.Reset()
			text.WriteString(match[2])
		case found == nil:
			continue
		default:
			text.WriteString("\n" + line)
		}
		found[len(found)-1].text = text.String()
	}
	return found
}
