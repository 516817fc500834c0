package board

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// formerTopics has the topic of each sentence that older cards store in place of one.
var formerTopics = strings.NewReplacer(
	"Its gate is red.", "red-gate",
	"Its build is unfinished.", "unfinished",
	"Drover does not merge it.", "protected",
	"Nobody could be asked to review it.", "no-reviewer",
)

// alertApprover mentions the approver once for each thing that needs a person.
// It takes a new comment, because an edit notifies nobody.
func (d *decider) alertApprover() {
	alert := d.settled.Alert
	if block := d.card.Status.Block; block != nil {
		wasBlocked := d.was.Status.Block != nil && d.was.Status.Block.Class == block.Class
		if !block.Class.Alerts() || wasBlocked && d.card.Alerted != "" {
			return
		}
		alert = rule.Alert{Topic: string(block.Class), Reason: prose.Sentence(block.Reason)}
	}
	about := alert.Topic + " " + string(d.card.Evidence.Head)
	if alert.Topic == "" || d.card.Approval == nil || formerTopics.Replace(d.card.Alerted) == about {
		return
	}
	d.card.Alerted = about
	d.card.Alerts++
	var body prose.Page
	call := mention(d.card.Approval.By) + ", this card needs you."
	if d.card.Approval.IsByPolicy() {
		call = "This pull request needs a person."
	} else if d.card.Approval.By == forge.Policy {
		call = "This card needs a person."
	}
	body.Paragraph("%s %s", call, markdown.Text(alert.Reason))
	if block := d.card.Status.Block; block != nil {
		body.Add(markdown.Paragraphs(block.Words)) // A notification shows only this comment.
	}
	body.List(d.refusalNotes()) // A refused host may be the cause.
	body.Paragraph("%s", markdown.Text(d.card.Status.NextAction))
	d.queueComment(forge.Marker(fmt.Sprintf("alert-%d", d.card.Alerts)), d.card.Number, body.String())
}
