package oneoff

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// hearRequests takes the commands from the console and the API. A refusal goes
// back to whoever gave the command, and leaves nothing on GitHub.
func (d *decider) hearRequests() {
	for _, request := range d.Requests {
		digest := sha256.Sum256([]byte(request.Key))
		if request.Rescue != nil {
			d.decision.Handled[request.Key] = ""
			d.say(forge.Marker(fmt.Sprintf("rescue-%x", digest[:10])), wordRescue(*request.Rescue))
			continue
		}
		refusal := d.refusalOf(request.Verb, request.Text)
		if !request.By.IsToken() && !d.lookup.Trusts(request.By) {
			refusal = "Commands take write access."
		}
		d.decision.Handled[request.Key] = refusal
		if refusal != "" {
			continue
		}
		d.open(OneOff{
			Marker: forge.Marker(fmt.Sprintf("%s-%x", request.Verb, digest[:10])),
			Verb:   request.Verb, Text: request.Text, By: request.By, At: request.MadeAt.Add(d.Skew),
		})
	}
}

func wordRescue(rescue job.Rescue) string {
	if rescue.Branch == "" {
		return markdown.Text(rescue.Problem)
	}
	return fmt.Sprintf("Work that did not get into the fix was saved on %s.", job.Place(rescue.Branch))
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
		if comment.Ours || heard[comment.ID] || comment.At.Before(d.Repo.Since) || !d.mayBeForThread(comment) {
			continue
		}
		d.Thread.Heard = append(d.Thread.Heard, comment.ID)
		if d.lookup.TrustsText(comment.Writing) {
			d.hearComment(comment)
		}
	}
}

func (d *decider) mayBeForThread(comment forge.Comment) bool {
	return board.MayHaveOneOff(comment.Body) || d.isGuest() && spec.MayCommand(comment.Body)
}

// hearComment gives a comment one job for each verb that takes one, and one reply for all else.
func (d *decider) hearComment(comment forge.Comment) {
	if err := spec.Check(comment.Body); err != nil {
		if d.Card == nil || board.MayHaveOneOff(comment.Body) { // A card says so itself.
			d.say(markerOf(comment, "answer"), fmt.Sprintf("Drover cannot read that comment: %v. %s", err, markdown.CostRemedy))
		}
		return
	}
	var verbs []board.Verb
	texts := map[board.Verb][]string{}
	for _, command := range d.commandsForThread(comment) {
		verb := board.Verb(command.Verb)
		if texts[verb] == nil {
			verbs = append(verbs, verb)
		}
		texts[verb] = append(texts[verb], command.Text)
	}
	var answers []string
	for _, verb := range verbs {
		answer := d.obey(comment, verb, strings.TrimSpace(strings.Join(texts[verb], "\n\n")))
		if answer != "" && len(answers) < maxAnswers && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	if answers != nil {
		d.say(markerOf(comment, "answer"), strings.Join(answers, "\n\n"))
	}
}

// maxAnswers bounds the reply to a comment that is full of mistakes.
const maxAnswers = 5

// obey returns nothing, or what there is to say at once in Markdown.
func (d *decider) obey(comment forge.Comment, verb board.Verb, text string) string {
	if _, startsJob := errands[verb]; !startsJob {
		return d.obeyAsGuest(comment, verb)
	}
	if refusal := d.refusalOf(verb, text); refusal != "" {
		return refusal
	}
	o := OneOff{Marker: markerOf(comment, verb), Verb: verb, Text: text, By: comment.By, At: comment.At, Comment: comment.ID}
	if !d.shows(o.Marker) {
		d.open(o)
		d.write(forge.React{Comment: comment.ID, Reaction: forge.Eyes})
	}
	return ""
}

func markerOf(comment forge.Comment, verb board.Verb) forge.Marker {
	if verb == board.VerbAsk {
		return forge.Marker(fmt.Sprint("one-off-", comment.ID))
	}
	return forge.Marker(fmt.Sprintf("one-off-%d-%s", comment.ID, verb))
}

func (d *decider) open(o OneOff) {
	o.HeardAt = d.now
	d.Thread.OneOffs = append(d.Thread.OneOffs, o)
	d.record(board.Event{Type: board.EventCommand, By: o.By, Detail: string(o.Verb)})
}

// say posts a comment that needs no job.
func (d *decider) say(marker forge.Marker, body string) {
	d.Thread.OneOffs = append(d.Thread.OneOffs, OneOff{Marker: marker, HeardAt: d.now, Reply: Post{Body: marker.Mark(body)}})
}
