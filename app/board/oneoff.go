package board

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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

const carriedPrefix = "drover/pull-"

// CarriedBranch takes the work of a pull request that Drover cannot push to.
func CarriedBranch(pull int) string { return carriedPrefix + strconv.Itoa(pull) }

// IsDroversBranch reports whether a branch is named like such a one, or like a card's.
// Either may hold work that a stranger has had a hand in.
func IsDroversBranch(branch string) bool {
	return strings.HasPrefix(branch, carriedPrefix) || strings.HasPrefix(branch, branchPrefix)
}

const (
	// cardsDiff starts the marker of a card's call to read a diff. A one-off's has oneOffsDiff after the one-off's own.
	cardsDiff   = "diff-"
	oneOffsDiff = "-diff-"
)

// DiffMarker is for the comment in which a one-off asks someone to read its commit.
func DiffMarker(oneOff forge.Marker, commit job.SHA) forge.Marker {
	return oneOff + oneOffsDiff + forge.Marker(commit)
}

// JudgedDiff is the DiffMarker that a command in a comment approves or rejects. That is the last
// diff above it, so a card and a one-off never both take the word. It is empty if the diff is a
// card's, or its one-off has ended.
func JudgedDiff(comments []forge.Comment, in forge.CommentID, verb Verb) forge.Marker {
	if verb != VerbApprove && verb != VerbReject {
		return ""
	}
	var diff forge.Marker
	for _, comment := range comments {
		if !comment.Ours || comment.ID >= in {
			continue
		}
		switch marker := string(forge.MarkerOf(comment.Body)); {
		case strings.HasPrefix(marker, cardsDiff), strings.HasPrefix(string(diff), marker+oneOffsDiff):
			diff = ""
		case strings.Contains(marker, oneOffsDiff):
			diff = forge.Marker(marker)
		}
	}
	return diff
}
