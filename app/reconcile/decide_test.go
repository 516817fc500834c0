package reconcile

import (
	"errors"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
)

func TestAFactThatStaysMissingFailsThePass(t *testing.T) {
	answers := 0
	_, err := converse(
		func() board.Decision { return board.Decision{Missing: board.MissingFacts{Children: true}} },
		func(board.MissingFacts) error {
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
