package oneoff

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// errand is what Drover knows of a command that can start a job.
type errand struct {
	kind job.Kind
	// noun follows "your", and deed follows "Drover could not".
	noun, deed string
	// asked comes between a person's name and their text.
	asked string
	// needsText says what is lacking, for a command that means nothing without a text.
	needsText string
}

var errands = map[board.Verb]errand{
	board.VerbAsk:    {job.Ask, "question", "answer", "asked", "Say what you want to know"},
	board.VerbReview: {job.OneOffReview, "request for a review", "review the pull request", "asked for a review", ""},
	board.VerbFix:    {job.OneOffFix, "request for a fix", "make the fix", "asked for a fix", "Say what is to be changed"},
	board.VerbCarry:  {job.OneOffFix, "request to carry the work", "carry the work over", "asked to carry the work over", ""},
}

// maxText is the longest text of a one-off command.
//
//drover:limit comments bytes
const maxText = 16_000

// refusalOf says in Markdown why a command cannot be obeyed here, if it cannot.
func (d *decider) refusalOf(verb board.Verb, text string) string {
	switch isOnIssue := d.change() == nil && verb != board.VerbAsk; {
	case !slices.Contains(board.Verbs(), verb):
		return verb.Unknown()
	case d.Topic == nil:
		return "No issue or pull request has this number."
	case isOnIssue && d.Card != nil && d.Card.Pull != 0:
		return fmt.Sprintf("`/drover %s` is for a pull request. This issue's is #%d.", verb, d.Card.Pull)
	case isOnIssue:
		return fmt.Sprintf("`/drover %s` is for a pull request.", verb)
	case text == "" && errands[verb].needsText != "":
		return fmt.Sprintf("%s: `/drover %s TEXT`.", errands[verb].needsText, verb)
	case len(text) > maxText:
		return fmt.Sprintf("A %s takes up to %d bytes. Put the rest in a comment of its own, and then ask.", errands[verb].noun, maxText)
	}
	return ""
}
