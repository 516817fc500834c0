package portfolio

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/drover/drover/app/markdown"
)

// Table lists the unfinished cards wave by wave, in plain text.
func (p Plan) Table() string {
	nodes, waits := map[Name]Node{}, map[Name][]string{}
	var stalled []Name
	for _, node := range p.Cards {
		if nodes[node.Card] = node; node.Stalled {
			stalled = append(stalled, node.Card)
		}
	}
	if len(p.Waves) == 0 && len(stalled) == 0 {
		return "No unfinished card waits for another.\n"
	}
	for _, edge := range p.Edges {
		if edge.State == Blocking {
			waits[edge.From] = append(waits[edge.From], string(edge.To))
		} else if edge.State != Satisfied {
			waits[edge.From] = append(waits[edge.From], fmt.Sprintf("%s (%s)", edge.To, edge.State))
		}
	}

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WAVE\tCARD\tLANE\tTITLE\tWAITS FOR")
	list := func(wave string, cards []Name) {
		for _, card := range cards {
			title := markdown.Cut(strings.Join(strings.Fields(nodes[card].Title), " "), maxLabelTitle)
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", wave, card, cmp.Or(nodes[card].Lane, "-"), cmp.Or(title, "-"), cmp.Or(strings.Join(waits[card], ", "), "-"))
		}
	}
	for i, wave := range p.Waves {
		list(strconv.Itoa(i+1), wave)
	}
	list("stalled", stalled)
	_ = table.Flush() // A Builder takes every write.
	if p.Omitted > 0 {
		fmt.Fprintf(&text, "…and %d more; ask for one account or board.\n", p.Omitted)
	}
	fmt.Fprintf(&text, "\nCan start now: %s\nCritical path: %s\n", cmp.Or(Join(p.Ready, ", "), "nothing"), cmp.Or(Join(p.CriticalPath, " → "), "none"))
	return text.String()
}

// Join lists names.
func Join(names []Name, separator string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, separator)
}
