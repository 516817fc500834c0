package board

import (
	"cmp"
	"slices"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// IsOneOff reports whether the command is for the issue or pull request that it was
// given on, and not for a card. Package oneoff deals with it, and with a misspelling of it.
func (v Verb) IsOneOff() bool { return v.Nearest().row().effect == runsOneOff }

// MayHaveOneOff is a quick test for the comments that package oneoff has to read.
func MayHaveOneOff(comment string) bool {
	return spec.MayCommand(comment) && slices.ContainsFunc(spec.ApparentVerbs(comment), func(verb string) bool { return Verb(verb).IsOneOff() })
}

// cardCommands are those of a comment's commands that a card obeys.
func cardCommands(comment string) []spec.Command {
	return slices.DeleteFunc(spec.Commands(comment), func(command spec.Command) bool { return Verb(command.Verb).IsOneOff() })
}

// ThreadOf is the trusted ones of the comments, as a one-off's prompt has them. If there is
// a card, its coders' questions and people's notes are among them.
func ThreadOf(comments []forge.Comment, lookup *rule.Lookup, card *Card, kind job.Kind) job.Thread {
	card = cmp.Or(card, &Card{})
	comments = visible(comments)
	speakers := card.worthAsking(comments, nil)
	trusted := slices.DeleteFunc(comments, func(comment forge.Comment) bool { return !isTrusted(comment, speakers, lookup) })
	thread := newestThatFit(trusted)
	thread.Remarks = card.withSaid(thread.Remarks, kind)
	return thread
}
