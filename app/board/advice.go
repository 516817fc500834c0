package board

import (
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// maxShownReason is how much of a failure's reason a card's note repeats.
const maxShownReason = 300

// dropAdvice gives up a failed round that only reviewing bots have asked for, since a bot
// must never block a card. No job goes on from that round's checkpoint, so it is put aside.
func (d *decider) dropAdvice(order job.Order, reason string) {
	var bots []string
	for _, comment := range order.Feedback.Comments {
		bots = append(bots, comment.Author)
		d.card.MarkAnswered(comment.ID)
	}
	d.card.Spent.BotRounds++
	d.card.note(fmt.Sprintf("The round for %s by %s failed, and Drover goes on without it. %s To have one tried again, reply to it.",
		prose.Counted(len(bots), "comment"), prose.Quoted(bots), prose.Sentence(markdown.Cut(reason, maxShownReason))))
	d.dropScratch()
}

// dropLapsedAdvice does the same for such a round whose runners keep falling silent.
func (d *decider) dropLapsedAdvice() {
	open := d.Job
	if open == nil || !open.keepsLapsing() || !open.Order.Feedback.OnlyAdvice() {
		return
	}
	d.stopJob("its runners keep falling silent")
	d.dropAdvice(open.Order, "Its runners kept falling silent.")
}
