package oneoff

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// maxText is the most bytes of a command's text.
const maxText = 16_000

// hearRequests takes the commands from the console and the API. A refusal goes
// back to whoever gave the command, and leaves nothing on GitHub.
func (d *decider) hearRequests() {
	for _, request := range d.Requests {
		refusal := refusalOf(request.Verb, request.Text)
		switch {
		case !request.By.IsToken() && !d.lookup.Trusts(request.By):
			refusal = "Commands take write access."
		case d.Topic == nil:
			refusal = "No issue or pull request has this number."
		}
		d.decision.Handled[request.Key] = refusal
		if refusal != "" {
			continue
		}
		digest := sha256.Sum256([]byte(request.Key))
		d.open(OneOff{
			Marker: forge.Marker(fmt.Sprintf("%s-%x", request.Verb, digest[:10])),
			Verb:   request.Verb, Text: request.Text, By: request.By, At: request.MadeAt.Add(d.Skew),
		})
	}
}

// hearComments reads each comment once. A stranger's is not read again, so it does
// not come to life when they are given access.
func (d *decider) hearComments() {
	if d.Topic == nil {
		return
	}
	heard := map[forge.CommentID]bool{}
	for _, id := range d.Thread.Heard {
		heard[id] = true
	}
	for _, comment := range d.Topic.Comments {
		if comment.Ours || heard[comment.ID] || comment.At.Before(d.Repo.Since) || !board.MayHaveOneOff(comment.Body) {
			continue
		}
		d.Thread.Heard = append(d.Thread.Heard, comment.ID)
		if d.lookup.TrustsText(comment.Writing) {
			d.hearComment(comment)
		}
	}
}

// hearComment gives a comment one reply, however many questions it has.
func (d *decider) hearComment(comment forge.Comment) {
	oneOff := OneOff{Marker: forge.Marker(fmt.Sprint("one-off-", comment.ID)), By: comment.By, At: comment.At, Comment: comment.ID}
	commands := slices.DeleteFunc(spec.Commands(comment.Body), func(command spec.Command) bool { return !board.Verb(command.Verb).IsOneOff() })
	unreadable := spec.Check(comment.Body)
	if len(commands) == 0 && unreadable == nil || d.shows(oneOff.Marker) {
		return
	}
	var texts []string
	for _, command := range commands {
		texts = append(texts, command.Text)
		if verb := board.Verb(command.Verb); !slices.Contains(board.Verbs(), oneOff.Verb) {
			oneOff.Verb = verb
		}
	}
	oneOff.Text = strings.TrimSpace(strings.Join(texts, "\n\n"))

	refusal := refusalOf(oneOff.Verb, oneOff.Text)
	if unreadable != nil {
		refusal = fmt.Sprintf("Drover cannot read that comment: %v. %s", unreadable, markdown.CostRemedy)
	}
	if refusal != "" {
		oneOff.Text = markdown.Cut(oneOff.Text, maxText)
		oneOff.Problem = refusal
		oneOff.Reply.Body = oneOff.Marker.Mark(refusal)
		d.Thread.OneOffs = append(d.Thread.OneOffs, oneOff)
		return
	}
	d.open(oneOff)
	d.decision.Writes = append(d.decision.Writes, forge.React{Comment: comment.ID, Reaction: forge.Eyes})
}

func refusalOf(verb board.Verb, text string) string {
	switch {
	case !slices.Contains(board.Verbs(), verb):
		return verb.Unknown()
	case text == "":
		return fmt.Sprintf("Say what you want to know: `/drover %s TEXT`.", verb)
	case len(text) > maxText:
		return fmt.Sprintf("A question takes up to %d bytes. Put the rest in a comment of its own, and then ask.", maxText)
	}
	return ""
}

func (d *decider) open(o OneOff) {
	o.HeardAt = d.now
	d.Thread.OneOffs = append(d.Thread.OneOffs, o)
	d.record(board.Event{Type: board.EventCommand, By: o.By, Detail: string(o.Verb)})
}
