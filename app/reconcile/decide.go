package reconcile

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
)

// decide reads the facts, and has the board decide on them.
func (p *cardPass) decide(ctx context.Context, stored Stored) (board.Decision, error) {
	decision, err := p.readAndAsk(ctx, stored, p.card)
	if err != nil || !p.skimmed || decision.Card.Lane == "" {
		return decision, err
	}
	// The issue is about to become a card, so all its comments count.
	newCard := p.card
	newCard.Lane = decision.Card.Lane
	return p.readAndAsk(ctx, stored, newCard)
}

func (p *cardPass) readAndAsk(ctx context.Context, stored Stored, readAs board.Card) (board.Decision, error) {
	// The lines come first, so that GitHub's answer has every merge that they tell of.
	lines, err := p.Store.Lines(ctx, p.card.Key)
	if err != nil {
		return board.Decision{}, err
	}
	p.facts, p.rules, err = p.read(ctx, readAs)
	if err != nil {
		return board.Decision{}, err
	}
	p.facts.Job = stored.Job
	p.facts.Requests = stored.Requests
	p.facts.Lines = lines
	p.facts.RedBases = stored.RedBases
	return p.ask(ctx)
}

// ask has the board decide on the facts in hand, and adds those that it lacks.
func (p *cardPass) ask(ctx context.Context) (board.Decision, error) {
	card := p.card
	card.Sifted = p.sifted
	return converse(
		func() board.Decision { return board.Decide(card, p.facts, p.rules, p.Now()) },
		func(asked board.MissingFacts) error { return p.answer(ctx, asked, &p.facts) },
	)
}

// converse decides again for as long as facts are missing. One that is missing again
// could not be read, and would be asked for without end.
func converse(decide func() board.Decision, answer func(board.MissingFacts) error) (board.Decision, error) {
	var asked []board.MissingFacts
	for {
		decision := decide()
		if !decision.Missing.Any() {
			return decision, nil
		}
		if slices.ContainsFunc(asked, func(earlier board.MissingFacts) bool { return reflect.DeepEqual(earlier, decision.Missing) }) {
			return board.Decision{}, fmt.Errorf("nothing reads the board's missing facts %+v", decision.Missing)
		}
		asked = append(asked, decision.Missing)
		if err := answer(decision.Missing); err != nil {
			return board.Decision{}, err
		}
	}
}

func (p *cardPass) readCard(ctx context.Context, card board.Card, base string) (Reading, error) {
	card.Sifted = p.sifted
	reading, err := p.GitHub.ReadCard(ctx, p.repo, card, base)
	p.skimmed = reading.Skimmed
	p.seen = reading.Seen
	if err == nil {
		p.sifted = reading.Sifted
	} else {
		p.sifted = p.sifted.With(reading.Sifted)
	}
	return reading, err
}

// keepSifted lets the next pass go on where a failed read has stopped, even one that ran out of time.
func (p *cardPass) keepSifted(ctx context.Context) error {
	if p.card.Lane == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	card := p.card
	card.Sifted = p.sifted
	return p.commit(ctx, board.Decision{Card: card})
}
