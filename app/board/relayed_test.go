package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// relay is a command that is given now at another Drover. It arrives when send is called.
func (b *bench) relay(verb board.Verb, text string) board.Request {
	request := b.press(verb, text)
	request.By = "ann via office[token]"
	request.Via = "office[token]"
	return request
}

func TestACommandThatWaitedAtAnotherDroverYieldsToALaterOne(t *testing.T) {
	b := inReview(t, "")
	retry := b.relay(board.VerbRetry, "")
	b.wait(time.Minute)
	b.send(b.press(board.VerbBlock, "Not yet."))
	b.settle()
	b.send(retry)
	b.expect(board.InReview, rule.BlockManual, "Not yet.")

	b.wait(time.Minute)
	cancel := b.relay(board.VerbCancel, "")
	b.wait(time.Minute)
	for _, verb := range []board.Verb{board.VerbBacklog, board.VerbReady, board.VerbRetry} {
		b.send(b.press(verb, ""))
		b.settle()
	}
	b.send(cancel)
	b.expect(board.InReview, "", "")
}

func TestOneTokenUnderTwoNamesVerifiesItself(t *testing.T) {
	for verifier, want := range map[forge.Login]bool{"bob via office[token]": true, "office[token]": true, "ann via lab[token]": false, "ann": false} {
		deliverable := board.Deliverable{By: "ann via office[token]", VerifiedBy: verifier}
		if got := deliverable.SelfVerified(); got != want {
			t.Errorf("verified by %s: self-verified is %t", verifier, got)
		}
	}
}

func TestAnotherDroversCommandsKeepTheirOrderThoughTheirTimesBlur(t *testing.T) {
	b := inReview(t, "")
	b.wait(time.Minute)
	b.send(b.relay(board.VerbBlock, "Not yet."))
	b.expect(board.InReview, rule.BlockManual, "Not yet.")
	retry := b.relay(board.VerbRetry, "")
	retry.MadeAt = retry.MadeAt.Add(-time.Second)
	b.send(retry)
	b.expect(board.InReview, "", "")
}
