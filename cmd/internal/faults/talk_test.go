package faults

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// notes matches what the maintainer tells a coder with a command. Each is said once.
var notes = regexp.MustCompile(`note\d+`)

// maxQuestions is the policy's default.
const maxQuestions = 3

// tell is somebody with a word for the coder, by any way.
func (w *world) tell(who forge.Login, number int, verbs ...string) {
	w.sayings++
	words := fmt.Sprint("note", w.sayings)
	if who == outsider {
		words = fmt.Sprint(poison, w.sayings)
	}
	switch verb := oneOf(w.schedule, verbs...); {
	case verb == "":
		w.act(who, number, "replies: "+words, func() { w.github.Comment(who, number, words) })
	case w.chance(0.6):
		w.command(who, number, verb+" "+words)
	case who == maintainer:
		w.press(number, verb+" "+words)
	default:
		w.log("%s, in the console on #%d: %s %s", who, number, verb, words)
		w.request(number, board.Request{Verb: board.Verb(verb), Text: words, By: who, MadeAt: now()}, &word{})
	}
}

// anybody is mostly the maintainer.
func (w *world) anybody() forge.Login { return oneOf(w.schedule, maintainer, maintainer, outsider) }

// hear is the coder being given remarks. The attempt has one session.
func (w *work) hear(remarks ...job.Remark) {
	for _, remark := range remarks {
		for _, note := range notes.FindAllString(remark.Body, -1) {
			if slices.Contains(w.heard, note) {
				w.violate("twice: job %d.%d is given %s again", w.Attempt.Job, w.Attempt.Number, note)
			}
			w.heard = append(w.heard, note)
			w.oracle.heard[note] = true
			w.unreported = append(w.unreported, remark.ID)
		}
	}
}

func (w *work) hearOrder() {
	w.hear(w.Order.Thread.Remarks...)
	for _, comment := range w.Order.Feedback.Comments {
		w.hear(job.Remark{ID: comment.ID, Body: comment.Body})
	}
	w.hearSteering(w.Order.Steering)
}

// hearSteering takes all of the job's notes, of which it has the first few.
func (w *work) hearSteering(steering []job.Remark) {
	if len(steering) <= len(w.steering) {
		return
	}
	w.oracle.tally["notes to running coders"]++
	w.oracle.checkThread(job.Thread{Remarks: steering})
	w.hear(steering[len(w.steering):]...)
	w.steering = steering
}

// workedIn is a result that the service has taken. No round may ask for its notes again.
func (o *oracle) workedIn(w *work, result job.Result) {
	if result.Failure != nil || w.Order.Staged || !w.Order.Kind.Pushes() {
		return
	}
	for _, note := range w.steering {
		o.worked[note.Body] = true
	}
}

// checkTalk holds a decision against what coders have really heard.
func (o *oracle) checkTalk(decision board.Decision) {
	card := decision.Card
	a := o.of(card.Number)
	for _, note := range card.NotesToCoder() {
		if said := notes.FindString(note.Body); note.Delivered && said != "" && !o.heard[said] {
			o.w.violate("lost word: #%d shows %s as delivered, and no coder has heard it", card.Number, said)
		}
	}
	for _, event := range decision.Events {
		switch event.Type {
		case board.EventAsked:
			o.tally["questions"]++
			a.askedAt = event.At
			a.questions++
			if a.questions > maxQuestions {
				o.w.violate("budget: #%d asks question %d", card.Number, a.questions)
			}
		case board.EventAnswered:
			o.tally["answers"]++
			if event.By != maintainer {
				o.w.violate("untrusted text: %s answers the question of #%d", event.By, card.Number)
			}
		default:
		}
	}
	if decision.Queue == nil || o.w.restores > 0 {
		return
	}
	for _, comment := range decision.Queue.Order.Feedback.Comments {
		if o.worked[comment.Body] {
			o.w.violate("twice: #%d gets a job for %s, which its coder has worked in", card.Number, comment.Body)
		}
	}
}

// lostWord names a word of the maintainer's that has come to nothing on a card at
// rest: no coder has heard it, and GitHub does not say so.
func (w *world) lostWord(number int, issue *boardtest.Issue) string {
	status := strings.Join(statusComments(issue), "\n")
	if w.restores > 0 || status == "" {
		return ""
	}
	for _, said := range w.oracle.of(number).words {
		note := notes.FindString(said.text)
		// In a comment, the text after a retry is a remark like any other.
		if note == "" || said.isOneOff || w.oracle.heard[note] || said.verb == board.VerbRetry && said.comment != 0 || w.wasRefused(number, said) {
			continue
		}
		if !regexp.MustCompile(`(Pending|Not delivered), from .*: ` + note + `\b`).MatchString(status) {
			return note
		}
	}
	return ""
}

// checkStillAsks lets a card wait for an answer only while its pass has seen none.
func (o *oracle) checkStillAsks(pass *call, card board.Card) {
	if !query.RowOf(card).Summary().HasQuestion() || pass.saw == nil || o.w.restores > 0 {
		return
	}
	asked := o.of(card.Number).askedAt.Add(o.w.skew + board.ClockDoubt)
	for _, comment := range pass.saw.Issues[card.Number].Comments {
		if comment.By == maintainer && strings.HasPrefix(comment.Body, "note") && comment.At.After(asked) {
			o.w.violate("lost word: #%d still asks after the reply %s", card.Number, comment.Body)
		}
	}
}

func (w *world) wasRefused(number int, said *word) bool {
	if said.comment == 0 {
		stored, err := w.store.StoredRequest(context.Background(), w.github.Key(number), said.key)
		w.must(err)
		return stored.Answer != ""
	}
	marker := fmt.Sprintf("<!-- drover:answer-%d -->", said.comment)
	return slices.ContainsFunc(w.github.Issues[number].Comments, func(c forge.Comment) bool { return strings.HasPrefix(c.Body, marker) })
}
