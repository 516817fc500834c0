package board

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/markdown"
)

var laneTitles = map[Lane]string{
	Backlog: "Backlog", Ready: "Ready", InProgress: "In progress",
	InReview: "In review", Done: "Done", Cancelled: "Cancelled",
}

// Title is the lane's name for people.
func (l Lane) Title() string { return laneTitles[l] }

// display writes the difference between what the issue shows and the card.
func (s *situation) display() {
	s.displayLabels()
	s.displayStatus()
	s.alertApprover()
}

func (s *situation) displayLabels() {
	var missing Labels
	show := func(label string, wanted bool) {
		switch has := s.Issue.Labels.Has(label); {
		case wanted && !has:
			missing = append(missing, label)
		case has && !wanted:
			s.write(RemoveLabel{Name: label})
		}
	}
	show(labelInProgress, s.card.Lane == InProgress)
	show(labelInReview, s.card.Lane == InReview)
	show(labelBlocked, s.card.Shown().Block != nil)
	if len(missing) > 0 {
		s.write(AddLabels{Names: missing})
	}
}

// displayStatus keeps exactly one status comment, and brings it back if a
// person deletes it.
func (s *situation) displayStatus() {
	body := statusKey.mark(statusComment(s.card))
	comments := marked(s.Issue.Comments, statusKey)
	if len(comments) == 0 {
		s.send(statusKey, PostComment{Key: statusKey, On: s.card.Number, Body: body})
		return
	}
	delete(s.card.Intents, statusKey)
	if strings.ReplaceAll(comments[0].Body, "\r\n", "\n") != body {
		s.write(EditComment{ID: comments[0].ID, Body: body})
	}
	for _, extra := range comments[1:] {
		s.write(DeleteComment{ID: extra.ID})
	}
}

func statusComment(card Card) string {
	status := card.Shown()
	heading := "### Drover: " + card.Lane.Title()
	if status.Block != nil {
		heading += ", blocked"
	}
	var body page
	body.paragraph("%s", heading)
	if block := status.Block; block != nil {
		body.paragraph("%s", markdown.Text(block.Reason))
		body.list(block.Details)
		body.output(block.Output)
	}
	body.paragraph("**Next:** %s", markdown.Text(status.NextAction))
	if card.Pull != 0 {
		body.paragraph("**Pull request:** #%d", card.Pull)
	}
	if len(status.Advice) > 0 {
		body.paragraph("**Advice**, which holds nothing up:")
		body.list(status.Advice)
	}
	return body.String()
}

// alertApprover posts the one kind of new comment: an edit notifies nobody.
func (s *situation) alertApprover() {
	key := IntentKey(fmt.Sprintf("alert-%d", s.card.Alerts))
	block, approval := s.card.Status.Block, s.card.Approval
	if s.card.Alerts == 0 || block == nil || approval == nil {
		return
	}
	if s.card.Stuck == nil && block.Class != BlockClosed {
		return
	}
	var body page
	body.paragraph("%s, this card needs you. %s", mention(approval.By), markdown.Text(block.Reason))
	body.paragraph("%s", markdown.Text(s.card.Status.NextAction))
	s.postOnce(s.Issue.Comments, PostComment{Key: key, On: s.card.Number, Body: key.mark(body.String())})
}

func mention(login Login) string {
	if login.IsBot() {
		return markdown.Code(string(login))
	}
	return "@" + string(login)
}
