package board

import (
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

var laneTitles = map[Lane]string{
	Backlog: "Backlog", Ready: "Ready", InProgress: "In progress",
	InReview: "In review", Done: "Done", Cancelled: "Cancelled",
}

// Lanes lists the lanes in order.
func Lanes() []Lane { return []Lane{Backlog, Ready, InProgress, InReview, Done, Cancelled} }

// Title is the lane's name for people.
func (l Lane) Title() string { return laneTitles[l] }

// display writes the difference between what the issue shows and the card.
func (d *decider) display() {
	if ready := d.approvingLabel(); d.revoked() && d.Issue.Labels.Has(ready) {
		d.write(forge.RemoveLabel{Name: ready})
	}
	// A label of the App's can start a workflow, with the secrets that a bot's own runs are denied.
	if !d.card.Adoption.Author.IsBot() {
		d.displayLabels()
	}
	d.displayStatus()
}

func (d *decider) displayLabels() {
	var missing forge.Labels
	show := func(label string, wanted bool) {
		switch has := d.Issue.Labels.Has(label); {
		case wanted && !has:
			missing = append(missing, label)
		case has && !wanted:
			d.write(forge.RemoveLabel{Name: label})
		}
	}
	show(labelInProgress, d.card.Lane == InProgress)
	show(labelInReview, d.card.Lane == InReview)
	show(labelBlocked, d.card.Shown().Block != nil)
	if len(missing) > 0 {
		d.write(forge.AddLabels{Names: missing})
	}
}

// displayStatus keeps exactly one status comment, and brings it back if a
// person deletes it.
func (d *decider) displayStatus() {
	body := statusMarker.Mark(d.statusComment()) + d.card.Stamp.line()
	comments := statusMarker.Find(d.Issue.Comments)
	if len(comments) == 0 {
		d.send(&d.card.StatusSentAt, forge.PostComment{On: d.card.Number, Body: body})
		return
	}
	d.card.StatusSentAt = time.Time{}
	if strings.ReplaceAll(comments[0].Body, "\r\n", "\n") != body {
		d.write(forge.EditComment{ID: comments[0].ID, Body: body})
	}
	for _, extra := range comments[1:] {
		d.write(forge.DeleteComment{ID: extra.ID})
	}
}

func (s situation) statusComment() string {
	card := s.card
	status := card.Shown()
	heading := "### Drover: " + card.Lane.Title()
	if card.IsHandedBack() && s.Issue.Open {
		heading = "### Drover: Handed back"
	}
	if status.Block != nil {
		heading += ", blocked"
	}
	var body prose.Page
	body.Paragraph("%s", heading)
	if block := status.Block; block != nil {
		body.Paragraph("%s", markdown.Text(prose.Sentence(block.Reason)))
		body.List(block.Details)
		body.Add(markdown.Paragraphs(block.Words))
		if block.Words == "" { // Otherwise the output is a part of them.
			body.Output(block.Output)
		}
	}
	body.Paragraph("**Next:** %s", markdown.Text(status.NextAction))
	if status.BaseCard != 0 {
		body.Paragraph("**Red base:** #%d", status.BaseCard)
	}
	if held := card.HeldWork(); held != nil {
		body.Paragraph("**Diff:** %s", held.Diff)
	}
	if liveLog := s.liveLog(); liveLog != "" {
		body.Paragraph("**Live log:** %s", liveLog)
	}
	if card.Pull != 0 && card.Pull != card.Number {
		body.Paragraph("**Pull request:** #%d", card.Pull)
	}
	if card.Pull != 0 {
		s.describeProof(&body)
		s.describeExhibits(&body)
	}
	describeNotesToCoder(card, &body)
	if len(status.Advice) > 0 {
		body.Paragraph("**Worth knowing:**")
		body.List(status.Advice)
	}
	return body.String()
}

func mention(login forge.Login) string {
	if login == forge.Policy {
		return string(login)
	}
	if !login.IsPerson() {
		return markdown.Code(string(login))
	}
	return "@" + string(login)
}
