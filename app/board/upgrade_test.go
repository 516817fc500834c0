package board_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// storeAsReleased replaces parts of the card with JSON as format 7 has it.
func (b *bench) storeAsReleased(format string, args ...any) {
	card := b.cards[1]
	if err := json.Unmarshal(fmt.Appendf(nil, format, args...), &card); err != nil {
		b.Fatalf("the stored card: %v", err)
	}
	b.cards[1] = card
}

func TestCardsAtTheMergeSlotJoinTheLineAtAnUpgrade(t *testing.T) {
	b := inLine(t, 2)
	b.claim(1)
	delete(b.jobs, 2) // Only the slot's holder had a job.
	for number, card := range b.cards {
		card.Car = nil
		b.cards[number] = card
	}
	running := b.jobs[1].ID

	b.pass(1)
	b.pass(2)
	same(t, "the job of the slot's holder", b.jobs[1].ID, running)
	same(t, "who is ahead of the other", b.ahead(2), []int{1})
	b.report(1, b.passed())
	b.finish(2, b.passed())
	same(t, "the merges", b.merged(), []int{1, 2})
}

func TestACommentInFlightAtAnUpgradeIsPostedOnce(t *testing.T) {
	const body = "<!-- drover:answer-9 -->\nAn answer."
	for _, landed := range []bool{false, true} {
		b := inReview(t, "")
		b.storeAsReleased(`{"errands": [{"marker": "answer-9", "sent_at": %q, "comment": {"on": 1, "body": %q}}]}`, b.now.Format(time.RFC3339), body)
		b.settle()
		same(t, "the comments while the first try may yet land", len(b.comments(1, "An answer.")), 0)
		if landed {
			b.Comment("drover[bot]", 1, body)
		}
		b.wait(forge.SettleTime)
		b.settle()
		same(t, "the comments", len(b.comments(1, "An answer.")), 1)
	}
}

func TestAPlansIssueInFlightAtAnUpgradeIsOpenedOnce(t *testing.T) {
	for _, landed := range []bool{false, true} {
		b := withIdea(t)
		b.finish(idea, outline("It is too big."))
		b.storeAsReleased(`{"planning": {"accepted": true, "openings": {"epic1": {"sent_at": %q}}}}`, b.now.Format(time.RFC3339))
		b.settle()
		same(t, "the issues while the first try may yet land", len(b.Issues), 1)
		if landed {
			b.Issues[b.Open("drover[bot]", "Epic: Files", "<!-- drover:part-of-1 epic1 -->\nTwo files.", "backlog", "epic")].Parent = idea
		}
		b.wait(forge.SettleTime)
		b.settle()
		same(t, "the issues", len(b.Issues), secondFeature)
	}
}

func TestAnUpgradeAlertsNobodyAgain(t *testing.T) {
	b := built(t, "", func(result *job.Result) { result.Gate.Verdict = job.Failed })
	b.storeAsReleased(`{"alerted": "Its gate is red. %s"}`, b.pull().Head)
	b.settle()
	same(t, "the alerts", len(b.comments(1, "this card needs you")), 1)
}
