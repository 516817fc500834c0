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
func (s *situation) display() {
	if ready := s.approvingLabel(); s.revoked() && s.Issue.Labels.Has(ready) {
		s.write(forge.RemoveLabel{Name: ready})
	}
	s.displayLabels()
	s.displayStatus()
}

func (s *situation) displayLabels() {
	var missing forge.Labels
	show := func(label string, wanted bool) {
		switch has := s.Issue.Labels.Has(label); {
		case wanted && !has:
			missing = append(missing, label)
		case has && !wanted:
			s.write(forge.RemoveLabel{Name: label})
		}
	}
	show(labelInProgress, s.card.Lane == InProgress)
	show(labelInReview, s.card.Lane == InReview)
	show(labelBlocked, s.card.Shown().Block != nil)
	if len(missing) > 0 {
		s.write(forge.AddLabels{Names: missing})
	}
}

// displayStatus keeps exactly one status comment, and brings it back if a
// person deletes it.
func (s *situation) displayStatus() {
	body := statusMarker.Mark(statusComment(s.card, s.liveLog())) + s.card.Stamp.line()
	comments := statusMarker.Find(s.Issue.Comments)
	if len(comments) == 0 {
		s.sendOnce(&s.card.StatusSentAt, forge.PostComment{On: s.card.Number, Body: body}, nil)
		return
	}
	s.card.StatusSentAt = time.Time{}
	if strings.ReplaceAll(comments[0].Body, "\r\n", "\n") != body {
		s.write(forge.EditComment{ID: comments[0].ID, Body: body})
	}
	for _, extra := range comments[1:] {
		s.write(forge.DeleteComment{ID: extra.ID})
	}
}

func statusComment(card Card, liveLog string) string {
	status := card.Shown()
	heading := "### Drover: " + card.Lane.Title()
	if status.Block != nil {
		heading += ", blocked"
	}
	var body prose.Page
	body.Paragraph("%s", heading)
	if block := status.Block; block != nil {
		body.Paragraph("%s", markdown.Text(block.Reason))
		body.List(block.Details)
		body.Output(block.Output)
	}
	body.Paragraph("**Next:** %s", markdown.Text(status.NextAction))
	if liveLog != "" {
		body.Paragraph("**Live log:** %s", liveLog)
	}
	if card.Pull != 0 {
		body.Paragraph("**Pull request:** #%d", card.Pull)
	}
	if len(status.Advice) > 0 {
		body.Paragraph("**Worth knowing**, though it holds nothing up:")
		body.List(status.Advice)
	}
	return body.String()
}

func mention(login forge.Login) string {
	if !login.IsPerson() {
		return markdown.Code(string(login))
	}
	return "@" + string(login)
}
