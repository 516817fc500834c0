package prompt

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/runner/internal/process"
)

// Summary returns the last Summary section of a coder's messages, or else the
// last message.
func Summary(messages []string) string {
	for _, message := range slices.Backward(messages) {
		if found := section(message, "Summary"); found != "" {
			return fit(found)
		}
	}
	return fit(lastMessage(messages))
}

// HasSummary reports whether any of the messages has a Summary section.
func HasSummary(messages []string) bool {
	return slices.ContainsFunc(messages, func(message string) bool { return section(message, "Summary") != "" })
}

func fit(summary string) string {
	return process.First(strings.ReplaceAll(summary, "\r\n", "\n"), job.MaxSummary)
}

// readJSON decodes the last code block or paragraph that tries to be an object with this key.
func readJSON[T any](messages []string, key string) (*T, error) {
	var last string
	for _, message := range messages {
		source := []byte(message)
		walk(source, func(node ast.Node) bool {
			if node.Kind() != ast.KindFencedCodeBlock && node.Kind() != ast.KindParagraph {
				return node.Kind() != ast.KindBlockquote
			}
			if block := strings.TrimSpace(string(node.Lines().Value(source))); strings.HasPrefix(block, "{") && strings.Contains(block, key) {
				last = block
			}
			return false
		})
	}
	if last == "" {
		return nil, errors.New("there is no JSON block with " + key)
	}
	answer := new(T)
	return answer, json.Unmarshal([]byte(last), answer)
}

// blockParser leaves inline markup alone, since only a reply's blocks matter.
var blockParser = markdown.NewParser(parser.NewParser(
	parser.WithBlockParsers(parser.DefaultBlockParsers()...),
	parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
))

// blocksOf takes a message that costs too much to read for an empty one, so
// that the coder is asked again for what it owes.
func blocksOf(message []byte) ast.Node {
	root, err := blockParser.Parse(message, new(markdown.Budget))
	if err != nil {
		return ast.NewDocument()
	}
	return root
}

// walk visits the nodes of a Markdown text, and their children if visit says so.
func walk(source []byte, visit func(ast.Node) (descend bool)) {
	_ = ast.Walk(blocksOf(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && !visit(node) {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
}

// section returns what stands under the last heading with this title.
func section(message, title string) string {
	source := []byte(message)
	start, end, level := 0, 0, 0
	for node := blocksOf(source).FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Lines().Len() == 0 {
			continue
		}
		words := heading.Lines().At(0)
		lineStart := strings.LastIndexByte(message[:words.Start], '\n') + 1
		line, rest, _ := strings.Cut(message[lineStart:], "\n")
		switch {
		case !strings.HasPrefix(strings.TrimSpace(line), "#"): // a paragraph above a rule of dashes
		case strings.EqualFold(strings.Trim(string(words.Value(source)), "*_: \r"), title):
			start, end, level = len(message)-len(rest), len(message), heading.Level
		case heading.Level <= level:
			end, level = lineStart, 0
		}
	}
	return strings.TrimSpace(message[start:end])
}
