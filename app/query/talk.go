package query

import (
	"context"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// Note is what a person has told the card's coder with a command.
type Note struct {
	By        forge.Login `json:"by" doc:"Who said it."`
	At        time.Time   `json:"at" doc:"When they said it."`
	Text      string      `json:"text" doc:"What they said."`
	Delivered bool        `json:"delivered" doc:"It has reached a coder. Until then it is pending, or missed."`
	Missed    bool        `json:"missed,omitempty" doc:"It was not delivered, and the card has no run to come."`
}

func notesOf(card board.Card) []Note {
	var notes []Note
	for _, note := range card.NotesToCoder() {
		notes = append(notes, Note{By: forge.Login(note.Author), At: note.At, Text: note.Body, Delivered: note.Delivered, Missed: note.Missed})
	}
	return notes
}

// Question reads only the question that a card waits with. It is empty if there is none.
func (q *Queries) Question(ctx context.Context, caller access.Caller, in CardQuery) (string, error) {
	_, card, err := q.find(ctx, caller, in.Card)
	if err != nil || card.Question == nil {
		return "", err
	}
	return card.Question.Text, nil
}
