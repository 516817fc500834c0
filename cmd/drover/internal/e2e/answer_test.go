package e2e

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
)

func TestAnAnswerToNoQuestionSaysWhatBecameOfIt(t *testing.T) {
	w := newWorld(t)
	w.serve()
	number := w.file("a.txt")
	w.awaitLane(number, board.Ready)
	token := w.newToken("ada", access.RoleDispatch, "*")
	said := w.operate("card", fmt.Sprint(repo, "#", number), "answer", "Use nil.", "--server", w.url, "--token", token)
	w.expectText("the output", said, "no open question", "kept as a note, which is pending", "Waiting for")
	w.awaitStatus(number, "Use nil.")
}
