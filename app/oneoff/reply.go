package oneoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// maxQuoted is how much of a question its reply repeats.
const maxQuoted = 1000

func (d *decider) answer(o *OneOff, result job.Result) {
	text := job.Deliverable(result.Deliverable)
	if text == "" || len(text) > job.MaxDeliverable {
		d.fail(o, job.Failure{Reason: "the coder gave no answer that can be posted"})
		return
	}
	d.end(o)
	o.Answer = text
	d.record(board.Event{Type: board.EventAskAnswered, Detail: markdown.Cut(markdown.Line(o.Text), 200)})

	var body prose.Page
	body.Paragraph("## Answer")
	body.Paragraph("%s", o.quoted())
	body.Add(markdown.Paragraphs(text))
	credit := []string{fmt.Sprintf("Written by %s, from the code at %s. Nothing was changed.", markdown.Code(result.Coder), markdown.Text(cmp.Or(result.Head, result.Base).Short()))}
	for _, note := range slices.Concat(result.Notes, job.RefusalNotes(result.Refused, d.policy.Network.Allow)) {
		credit = append(credit, markdown.Text(markdown.Cut(note, 200)))
	}
	body.Paragraph("<sub>%s</sub>", strings.Join(credit, " "))
	o.Reply.Body = o.Marker.Mark(body.String())
}

func (d *decider) fail(o *OneOff, failure job.Failure) {
	d.end(o)
	reason := strings.TrimSuffix(failure.Reason, ".")
	o.Problem = fmt.Sprintf("Drover could not answer: %s. You can ask again.", markdown.Text(reason))
	d.record(board.Event{Type: board.EventAskFailed, Detail: reason})

	var body prose.Page
	body.Paragraph("%s", o.quoted())
	body.Paragraph("%s", o.Problem)
	body.Output(failure.Output)
	o.Reply.Body = o.Marker.Mark(body.String())
}

// quoted says which question a reply is to. For one from the console or the API, it is all that GitHub has of that.
func (o OneOff) quoted() string {
	who := markdown.Code(string(o.By))
	if o.By.IsPerson() {
		who = "@" + string(o.By)
	}
	return fmt.Sprintf("> %s asked: %s", who, markdown.Text(markdown.Cut(o.Text, maxQuoted)))
}
