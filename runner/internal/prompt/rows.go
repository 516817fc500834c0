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
			inRow := false
			for line := range strings.Lines(string(node.Lines().Value(source))) {
				line = strings.Trim(line, " \t\r\n|")
				if match := rowStart.FindStringSubmatch(line); match != nil {
					found, inRow = append(found, row{strings.ToLower(match[1]), match[2]}), true
				} else if inRow {
					found[len(found)-1].text += "\n" + line
				}
			}
			return false
		})
	}
	return found
}
