package query

import (
	"context"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// Ask is a person's question, with what has come of it.
type Ask struct {
	By         forge.Login `json:"by" doc:"Who asked."`
	At         time.Time   `json:"at" doc:"When they asked."`
	Question   string      `json:"question" doc:"What they asked."`
	Answer     string      `json:"answer,omitempty" doc:"The coder's, as Markdown."`
	Problem    string      `json:"problem,omitempty" doc:"Why there will be no answer."`
	NextAction string      `json:"next_action,omitempty" doc:"What the answer waits for."`
}

// asksOn lists the latest questions on a card's issue and on its pull request, oldest first.
func (q *Queries) asksOn(ctx context.Context, card board.Card) ([]Ask, error) {
	var asks []Ask
	for _, number := range []int{card.Number, card.Pull} {
		thread, err := q.Store.Thread(ctx, board.Key{Repo: card.Repo, Number: number})
		if err != nil {
			return nil, err
		}
		for _, o := range thread.OneOffs {
			if o.Verb != board.VerbAsk {
				continue
			}
			asks = append(asks, Ask{By: o.By, At: o.HeardAt, Question: o.Text, Answer: o.Answer, Problem: o.Problem, NextAction: o.NextAction})
		}
	}
	slices.SortStableFunc(asks, func(a, b Ask) int { return a.At.Compare(b.At) })
	return last(asks), nil
}
