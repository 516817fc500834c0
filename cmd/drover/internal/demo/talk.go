package demo

import (
	"cmp"
	"context"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/sim/hub"
)

// ownChoice is the reply to a question that the story has not foreseen.
const ownChoice = "Nobody is here to decide that. Take the choice that you think best."

// answerQuestion replies once to each. The card's budget bounds how many there are.
func (w *world) answerQuestion(t *thread) error {
	// The attempts are read after the card, so the last may be one that the answer has started.
	var asked job.Attempt
	for _, run := range t.card.Attempts {
		if run.Result != nil && run.Result.Asks() {
			asked = run.Attempt
		}
	}
	if t.answered == asked {
		return nil
	}
	t.answered = asked
	answer := ownChoice
	if w.scripted {
		answer = cmp.Or(t.answer, ownChoice)
	}
	w.tell(t, maintainer, "replies: %q", answer)
	_, err := w.hub.As(maintainer).Comment(t.repo, t.number, answer)
	return err
}

// steer has the maintainer watch the live log, and speak up once the coder shows its plan.
func (w *world) steer(ctx context.Context, person *hub.Person, t *thread) error {
	if t.steered {
		return nil
	}
	tail, err := w.cards.Tail(ctx, access.Operator(), query.CardQuery{Card: t.name()})
	if err != nil || !slices.ContainsFunc(tail.Entries, func(entry job.Entry) bool { return entry.Kind == job.PlanEntry }) {
		return err
	}
	t.steered = true
	w.tell(t, maintainer, "tells the coder in mid-turn: \"/drover fix %s\"", t.note)
	_, err = person.Comment(t.repo, t.number, "/drover fix "+t.note)
	return err
}
