package board

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// Alert is why a comment mentions the approver.
type Alert struct {
	// Topic is stored, so that each is told of once. Reason may be reworded freely.
	Topic  string
	Reason string
}

// The alerts of cards that need the approver although nothing blocks them.
var (
	alertRedGate    = Alert{"red-gate", "Its gate is red."}
	alertUnfinished = Alert{"unfinished", "Its build is unfinished."}
	alertProtected  = Alert{"protected", "Drover does not merge it."}
	alertNoReviewer = Alert{"no-reviewer", "Nobody could be asked to review it."}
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
func (s *situation) alertApprover() {
	alert := s.alert
	if block := s.card.Status.Block; block != nil {
		wasBlocked := s.was.Status.Block != nil && s.was.Status.Block.Class == block.Class
		if !block.Class.Alerts() || wasBlocked && s.card.Alerted != "" {
			return
		}
		alert = Alert{Topic: string(block.Class), Reason: block.Reason}
	}
	about := alert.Topic + " " + string(s.card.Evidence.Head)
	if alert.Topic == "" || s.card.Approval == nil || formerTopics.Replace(s.card.Alerted) == about {
		return
	}
	s.card.Alerted = about
	s.card.Alerts++
	var body prose.Page
	body.Paragraph("%s, this card needs you. %s", mention(s.card.Approval.By), markdown.Text(alert.Reason))
	body.Paragraph("%s", markdown.Text(s.card.Status.NextAction))
	s.queueComment(forge.Marker(fmt.Sprintf("alert-%d", s.card.Alerts)), s.card.Number, body.String())
}
