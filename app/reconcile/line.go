package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/app/board"
)

const (
	// maxJoins bounds a pass's tries to join a line that others are changing.
	maxJoins = 10
	// stuckAfter is the number of failed passes, some four minutes of them, at which a card makes way for those behind it.
	stuckAfter = 8
)

// commitJoining commits a decision, and returns the one that was stored. If the card
// joins a line that has moved, it decides again, which takes no new read of GitHub.
func (p *cardPass) commitJoining(ctx context.Context, decision board.Decision) (board.Decision, error) {
	for tries := 1; ; tries++ {
		err := p.commit(ctx, decision)
		if !errors.Is(err, ErrLineMoved) || tries == maxJoins {
			return decision, err
		}
		p.facts.Lines, err = p.Store.Lines(ctx, p.card.Key)
		if err != nil {
			return decision, err
		}
		decision, err = p.ask(ctx)
		if err != nil {
			return decision, err
		}
	}
}

// leaveLineIfStuck keeps a card whose passes keep failing from holding its line up.
func (p *cardPass) leaveLineIfStuck(ctx context.Context) error {
	if p.lease.Failures < stuckAfter {
		return nil
	}
	card := p.card
	card.LeaveLine(nil, p.Now())
	return p.commit(ctx, board.Decision{Card: card})
}

// settleUnread is for a card that GitHub refuses to show. Nothing can be decided, so it leaves its line.
func (p *cardPass) settleUnread(ctx context.Context, refusal *Refusal) (time.Time, error) {
	card := p.card
	again := card.LeaveLine(nil, p.Now())
	return p.settle(ctx, card, board.Refused("read the issue", refusal.Message), again)
}
