package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/markdown"
)

// synonyms are words that people try for a command, and that no spelling leads to.
var synonyms = map[Verb]Verb{
	"start": VerbReady, "go": VerbReady, "build": VerbReady, "stop": VerbBlock, "pause": VerbBlock, "hold": VerbBlock,
	"unblock": VerbRetry, "resume": VerbRetry, "continue": VerbRetry, "rerun": VerbRetry, "restart": VerbRetry,
	"close": VerbCancel, "abort": VerbCancel, "accept": VerbApprove, "lgtm": VerbApprove, "change": VerbFix,
	"please": VerbFix, "add": VerbFix, "remove": VerbFix, "rename": VerbFix, "update": VerbFix, "use": VerbFix, "make": VerbFix, "address": VerbFix,
	"explain": VerbAsk, "why": VerbAsk, "what": VerbAsk, "how": VerbAsk, "where": VerbAsk,
}

// maxVerb is longer than any word that is near a verb.
const maxVerb = 40

// Nearest is the verb itself if Drover knows it, or else the one that was probably
// meant. It is empty when none is near.
func (v Verb) Nearest() Verb {
	verbs := Verbs()
	switch {
	case slices.Contains(verbs, v):
		return v
	case synonyms[v] != "":
		return synonyms[v]
	case len(v) > maxVerb:
		return ""
	}
	var nearest Verb
	least := maxVerb
	for _, known := range verbs {
		slips := editDistance(string(v), string(known))
		isMisspelt := slips == 1 || slips == 2 && len(known) >= 6 && v[0] == known[0]
		isShortened := len(v) >= 3 && strings.HasPrefix(string(known), string(v))
		isInflected := strings.HasPrefix(string(v), string(known))
		if (isMisspelt || isShortened || isInflected) && slips < least {
			nearest = known
			least = slips
		}
	}
	return nearest
}

// Unknown tells someone in Markdown that Drover has no such command. It never obeys
// the nearest one instead: a wrong guess could cancel a card.
func (v Verb) Unknown() string {
	refusal := fmt.Sprintf("Drover has no command %s.", markdown.Code(markdown.Cut(string(v), maxVerb)))
	nearest := v.Nearest()
	if nearest == "" {
		return refusal + " `/drover help` lists them."
	}
	return fmt.Sprintf("%s Did you mean `/drover %s`?", refusal, strings.TrimSpace(string(nearest)+" "+nearest.row().forms[0].argument))
}

// editDistance counts the letters to add, drop, replace or swap with a neighbour.
func editDistance(a, b string) int {
	costs := make([][]int, len(a)+1)
	for i := range costs {
		costs[i] = make([]int, len(b)+1)
		for j := range costs[i] {
			switch {
			case i == 0 || j == 0:
				costs[i][j] = i + j
			case a[i-1] == b[j-1]:
				costs[i][j] = costs[i-1][j-1]
			default:
				costs[i][j] = 1 + min(costs[i-1][j], costs[i][j-1], costs[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				costs[i][j] = min(costs[i][j], 1+costs[i-2][j-2])
			}
		}
	}
	return costs[len(a)][len(b)]
}
