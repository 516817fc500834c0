package portfolio

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/drover/drover/app/markdown"
)

const maxLabelTitle = 60

// Mermaid draws the plan in the order of work, with the critical path in thick arrows.
func (p Plan) Mermaid() string {
	var chart strings.Builder
	chart.WriteString("flowchart LR\n")
	ids := map[Name]int{}
	for id, node := range p.Cards {
		ids[node.Card] = id
		label := []string{inert(string(node.Card))}
		for _, line := range []string{markdown.Cut(node.Title, maxLabelTitle), string(node.Lane)} {
			if line != "" {
				label = append(label, inert(line))
			}
		}
		fmt.Fprintf(&chart, "  n%d[\"%s\"]\n", id, strings.Join(label, "<br>"))
	}
	before := map[Name]Name{}
	for i := 1; i < len(p.CriticalPath); i++ {
		before[p.CriticalPath[i]] = p.CriticalPath[i-1]
	}
	for _, edge := range p.Edges {
		arrow := "-->"
		if edge.State != Blocking {
			arrow = "-.->|" + inert(string(edge.State)) + "|"
		} else if before[edge.From] == edge.To {
			arrow = "==>"
		}
		fmt.Fprintf(&chart, "  n%d %s n%d\n", ids[edge.To], arrow, ids[edge.From])
	}
	if p.Omitted > 0 {
		fmt.Fprintf(&chart, "  omitted[\"and %d more\"]\n", p.Omitted)
	}
	return chart.String()
}

// inert writes as an entity whatever Mermaid might read as syntax, HTML or Markdown.
func inert(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" /.,-_", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
