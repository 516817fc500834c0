package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// maxCommands is the most commands that one comment can give. The rest are ignored, but a stop counts wherever it
// stands.
//
//drover:limit comments
const maxCommands = 5

// withinLimit returns the first commands, and the first stop among the rest: in doubt, stopping wins.
func withinLimit(commands []spec.Command) []spec.Command {
	if len(commands) <= maxCommands {
		return commands
	}
	first := slices.Clone(commands[:maxCommands])
	for _, command := range commands[maxCommands:] {
		if Verb(command.Verb).Stops() {
			return append(first, command)
		}
	}
	return first
}

// hearCommands obeys each comment once, oldest first. It reads them from the
// conversation and not from webhooks, so none is lost with a delivery.
func (d *decider) hearCommands() {
	if d.Issue == nil {
		return
	}
	type posted struct {
		forge.Comment
		on int
	}
	var comments []posted
	for _, comment := range d.Issue.Comments {
		comments = append(comments, posted{comment, d.card.Number})
	}
	if d.Pull != nil {
		for _, comment := range d.Pull.Comments {
			comments = append(comments, posted{comment, d.Pull.Number})
		}
	}
	slices.SortFunc(comments, func(a, b posted) int { return cmp.Compare(a.ID, b.ID) })

	for _, comment := range comments {
		commands := d.commandsIn(comment.Comment)
		if d.isUnheard(comment.Comment) {
			if len(commands) == 0 {
				d.refuseUnreadable(comment.Comment, comment.on)
			}
			d.card.SeenCommands = append(d.card.SeenCommands, comment.ID)
		}
		var answers []string
		reaction := forge.ThumbsUp
		obeyed := withinLimit(commands)
		if len(obeyed) < len(commands) {
			answers = append(answers, fmt.Sprintf("One comment gives at most %d commands. Give the others in a new comment.", maxCommands))
			reaction = forge.Confused
		}
		for i, command := range obeyed {
			request := requestIn(comment.Comment, i, Verb(command.Verb), command.Text)
			d.obeyRequestsBefore(request)
			answer := d.obey(request)
			if answer == "" || slices.Contains(answers, answer) {
				continue
			}
			answers = append(answers, answer)
			if !request.Verb.Informs() {
				reaction = forge.Confused
			}
		}
		if len(commands) > 0 {
			d.queueWrite(forge.React{Comment: comment.ID, Reaction: reaction})
		}
		if len(answers) > 0 {
			d.queueComment(forge.Marker(fmt.Sprintf("answer-%d", comment.ID)), comment.on, strings.Join(answers, "\n\n"))
		}
	}
}

// refuseUnreadable tells a trusted person that a comment, which may hold a command, costs too much to read.
func (d *decider) refuseUnreadable(comment forge.Comment, on int) {
	if !d.lookup.TrustsText(comment.Writing) {
		return
	}
	err := spec.Check(comment.Body)
	if err == nil {
		return
	}
	d.queueComment(forge.Marker(fmt.Sprintf("answer-%d", comment.ID)), on,
		fmt.Sprintf("Drover cannot read that comment, and has obeyed nothing in it: %v. %s", err, markdown.CostRemedy))
	// In doubt, stopping wins. A block is the stop that undoes nothing.
	if slices.ContainsFunc(spec.ApparentVerbs(comment.Body), func(verb string) bool { return Verb(verb).Stops() }) {
		block := requestIn(comment, 0, VerbBlock, "Drover cannot read their comment, which seems to stop the card.")
		d.obeyRequestsBefore(block)
		d.obey(block)
	}
}

// requestIn is the comment's command at this index.
func requestIn(c forge.Comment, index int, verb Verb, text string) Request {
	return Request{
		Key: RequestKey(fmt.Sprintf("comment-%d-%d", c.ID, index)), Verb: verb, Text: text, By: c.By, At: c.At,
		comment: c.ID, edited: c.EditedBy != nil,
	}
}

func (s situation) isUnheard(comment forge.Comment) bool {
	return !comment.Ours && !comment.Acknowledged && !comment.At.Before(s.Repo.Since) &&
		spec.MayCommand(comment.Body) && !slices.Contains(s.card.SeenCommands, comment.ID)
}

// commandsIn gives the commands of a trusted comment that has not been heard.
func (s situation) commandsIn(comment forge.Comment) []spec.Command {
	if !s.isUnheard(comment) || !s.lookup.TrustsText(comment.Writing) {
		return nil
	}
	if s.isPull() {
		return s.commandsToAdopted(comment, cardCommands(comment.Body))
	}
	return cardCommands(comment.Body)
}
