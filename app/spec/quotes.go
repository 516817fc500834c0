package spec

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// alertMark opens a block that GitHub shows as a call-out, and not as a quote.
var alertMark = regexp.MustCompile(`(?i)^\[!(note|tip|important|warning|caution)\]`)

// SplitQuotes separates the passages that a text quotes from its writer's own words.
func SplitQuotes(text string) (own string, quoted []string) {
	if !strings.Contains(text, ">") {
		return text, nil
	}
	shown, err := show(text)
	if err != nil {
		return "", []string{text}
	}
	source := []byte(shown.text)
	var words bytes.Buffer
	var visit func(node ast.Node, inQuote bool)
	visit = func(node ast.Node, inQuote bool) {
		if passage := node.Lines().Value(source); inQuote && len(passage) > 0 {
			quoted = append(quoted, string(passage))
		} else {
			words.Write(passage)
			words.WriteByte('\n')
		}
		for child := node.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
			visit(child, inQuote || isQuote(child, source))
		}
	}
	visit(shown.root, false)
	return words.String(), quoted
}

func isQuote(node ast.Node, source []byte) bool {
	return node.Kind() == ast.KindBlockquote && node.HasChildren() && !alertMark.Match(node.FirstChild().Lines().Value(source))
}

// credit is what GitHub's "Reference in new issue" writes below a comment that it copies.
var credit = regexp.MustCompile(`(?i)originally posted by @([\w-]+(?:\[bot\])?)`)

// Credited lists the logins of those whose comments an issue's body says that it has copied.
func Credited(body string) (logins []string) {
	for _, match := range credit.FindAllStringSubmatch(body, -1) {
		logins = append(logins, match[1])
	}
	return logins
}
