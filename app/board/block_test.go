package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/rule"
)

func TestABlockInTheBacklogShowsUntilALaterWord(t *testing.T) {
	for word, lane := range map[string]board.Lane{"retry": board.Backlog, "backlog": board.Backlog, "ready": board.Ready} {
		t.Run(word, func(t *testing.T) {
			b := newBench(t, "")
			b.file()
			b.say("/drover backlog")
			b.expect(board.Backlog, "", "add the `ready` label")

			b.wait(time.Minute)
			b.say("/drover block Ask the lawyers.")
			b.expect(board.Backlog, rule.BlockManual, "`/drover retry`")
			b.expectStatus("Ask the lawyers.")

			b.wait(time.Minute)
			b.say("/drover " + word)
			b.expect(lane, "", "Waiting for")
		})
	}
}
