package reconcile

import (
	"errors"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
)

func TestAQuestionThatFindsNoAnswerFailsThePass(t *testing.T) {
	answers := 0
	_, err := converse(
		func() board.Decision { return board.Decision{Questions: board.Questions{Children: true}} },
		func(board.Questions) error {
			answers++
			if answers > 100 {
				return errors.New("it goes on for ever")
			}
			return nil
		},
	)
	if err == nil || !strings.Contains(err.Error(), "Children:true") {
		t.Errorf("got %v", err)
	}
}
