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
	body.Add(d.credit(result, fmt.Sprintf("from the code at %s. Nothing was changed", markdown.Text(cmp.Or(result.Head, result.Base).Short()))))
	o.Reply.Body = o.Marker.Mark(body.String())
}

// credit says who has written a reply and from what, and what the job had to do without.
func (d *decider) credit(result job.Result, source string) string {
	credit := []string{fmt.Sprintf("Written by %s, %s.", markdown.Code(result.Coder), source)}
	for _, note := range slices.Concat(result.Notes, job.RefusalNotes(result.Refused, d.policy.Network.Allow)) {
		credit = append(credit, markdown.Text(markdown.Cut(note, 200)))
	}
	return "<sub>" + strings.Join(credit, " ") + "</sub>"
}

// account is what a coder says of its fix, and what the gate says.
func (d *decider) account(o OneOff, result job.Result) string {
	var body prose.Page
	body.Add(markdown.Paragraphs(cmp.Or(result.ReplyTo(job.CommentID(o.Marker)).Text, result.Summary)))
	var assumed []string
	for _, assumption := range result.Assumptions {
		assumed = append(assumed, "It assumed: "+assumption)
	}
	body.List(assumed)
	switch gate := result.Gate; gate.Verdict {
	case job.Passed:
		body.Paragraph("The gate %s passes.", markdown.Code(gate.Command))
	case job.Failed:
		body.Paragraph("**The gate %s fails.**", markdown.Code(gate.Command))
		body.Output(gate.Output)
	case job.NoVerdict:
		body.Paragraph("**The gate %s gave no verdict.**", markdown.Code(gate.Command))
		body.Output(gate.Output)
	case job.GateOff, job.GateNotFound:
		body.Paragraph("There is no gate, so nothing has tested it.")
	}
	body.Add(d.credit(result, "on top of "+o.Work.From.Short()))
	return body.String()
}

// reply ends a one-off with blocks of Markdown.
func (d *decider) reply(o *OneOff, blocks ...string) {
	d.end(o)
	var body prose.Page
	body.Paragraph("%s", o.quoted())
	for _, block := range blocks {
		body.Add(block)
	}
	o.Reply.Body = o.Marker.Mark(body.String())
}

func (d *decider) giveUp(o *OneOff, reason string) { d.fail(o, job.Failure{Reason: reason}) }

func (d *decider) fail(o *OneOff, failure job.Failure) {
	reason := strings.TrimSuffix(failure.Reason, ".")
	o.Problem = fmt.Sprintf("Drover could not %s: %s. You can ask again.", errands[o.Verb].deed, markdown.Text(reason))
	if o.Verb == board.VerbAsk {
		d.record(board.Event{Type: board.EventAskFailed, Detail: reason})
	}
	var body prose.Page
	body.Paragraph("%s", o.Problem)
	if failure.Words != "" {
		body.Add(markdown.Paragraphs(failure.Words))
	} else {
		body.Output(failure.Output)
	}
	if o.Work.Staged {
		body.Paragraph("The commit %s is kept on %s.", o.Work.Commit.Short(), job.Place(d.refsOf(*o).StagingRef()))
	}
	d.reply(o, body.String())
}

// quoted says which command a reply is to. For one from the console or the API, it is all that GitHub has of that.
func (o OneOff) quoted() string {
	who := markdown.Code(string(o.By))
	if o.By.IsPerson() {
		who = "@" + string(o.By)
	}
	if o.Text == "" {
		return fmt.Sprintf("> %s %s.", who, errands[o.Verb].asked)
	}
	return fmt.Sprintf("> %s %s: %s", who, errands[o.Verb].asked, markdown.Text(markdown.Cut(o.Text, maxQuoted)))
}
