package prompt

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/drover/drover/app/job"
)

// Summary returns the last Summary section of a coder's messages, or else the
// last message.
func Summary(messages []string) string {
	summary := ""
	for _, message := range slices.Backward(messages) {
		if found := section(message, "Summary"); found != "" {
			summary = found
			break
		}
		if summary == "" {
			summary = strings.TrimSpace(message)
		}
	}
	summary = strings.ReplaceAll(summary, "\r\n", "\n")
	return strings.ToValidUTF8(summary[:min(len(summary), job.MaxSummary)], "")
}

// section returns what stands under the last heading with this title.
func section(message, title string) string {
	source := []byte(message)
	start, end, level := 0, 0, 0
	for node := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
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
