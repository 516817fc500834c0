package console

import (
	"regexp"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/query"
)

// commandAdvice matches a command that a card advises, with the verb before it and its argument or option.
var commandAdvice = regexp.MustCompile("([Cc]omment )?`/drover ([a-z]+)(?: ([A-Za-z]+))?`")

// labelAdvice matches the advice to approve an issue by its label.
var labelAdvice = regexp.MustCompile("to add the `[^`]+` label\\.$")

// usageAdvice matches how to give a command its text, where a refusal ends with that. A form has a field for the text.
var usageAdvice = regexp.MustCompile(": `/drover [a-z]+ [A-Z]+`\\.$")

// pressing is the verb for a button, by the verb for its command.
var pressing = map[string]string{"comment ": "press ", "Comment ": "Press "}

// say rewords what a card says for readers of GitHub: it names the card's button, where that does the same.
func say(row query.Row, text string) string {
	text = usageAdvice.ReplaceAllString(text, ".")
	if label := labelOf(row, board.VerbReady, ""); label != "" {
		text = labelAdvice.ReplaceAllString(text, "to press "+quote(label)+", or $0")
	}
	return commandAdvice.ReplaceAllStringFunc(text, func(advice string) string {
		parts := commandAdvice.FindStringSubmatch(advice)
		verb := board.Verb(parts[2])
		rest := parts[3]
		if verb == board.VerbRetry && rest == textArgument && row.Summary().CanBeSteered() {
			return "a note on the card"
		}
		label := labelOf(row, verb, rest)
		if label == "" {
			return advice
		}
		return pressing[parts[1]] + quote(label)
	})
}

// sayOnRow is say for a row, which has only some of its card's buttons. It tells where the others are.
func sayOnRow(row query.Row, text string) string {
	text = say(row, text)
	var elsewhere []string
	for _, b := range buttonsOf(row) {
		if !b.IsOnRow() && strings.Contains(text, quote(b.Label)) {
			elsewhere = append(elsewhere, quote(b.Label))
		}
	}
	if elsewhere == nil {
		return text
	}
	return text + " The card has " + prose.Enumerate(elsewhere) + " on its page."
}

func quote(label string) string { return "“" + label + "”" }

// textArgument is how advice writes a person's own words.
const textArgument = "TEXT"

// labelOf is empty if no button gives the command.
func labelOf(row query.Row, verb board.Verb, rest string) string {
	card := row.Summary()
	if row.ActOn != 0 {
		card = board.Summary{Kind: board.Epic, Lane: board.Backlog}
	}
	for _, button := range card.Buttons() {
		if button.Verb == verb && (button.Text == rest || button.Ask != "") {
			return button.Label
		}
	}
	return ""
}
