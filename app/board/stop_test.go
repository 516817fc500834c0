package board_test

import (
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown/markdowntest"
	"github.com/drover/drover/app/rule"
)

func TestACommentBlocksWithoutAReason(t *testing.T) {
	b := inReview(t, autoMerge)
	b.say("/drover block")
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, rule.BlockManual, "Blocked by")
}

func TestAStopCountsPastTheLimitOnCommands(t *testing.T) {
	b := inReview(t, autoMerge)
	b.say(strings.Repeat("/drover help\n\n", 6) + "/drover block Not yet.")
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, rule.BlockManual, "Not yet.")
}

func TestAStopInACommentThatCannotBeReadBlocks(t *testing.T) {
	for _, c := range []struct {
		by      forge.Login
		command string
		blocks  bool
	}{
		{maintainer, "/drover block See these figures.", true},
		{maintainer, "Look.\r\n /Drover Cancel", true},
		{maintainer, "/drover help", false},
		{outsider, "/drover block See these figures.", false},
	} {
		b := inReview(t, autoMerge)
		b.Comment(c.by, 1, c.command+"\r\n\r\n"+markdowntest.Table(200, 2000))
		b.ci(forge.CheckPassed)
		if c.blocks {
			b.expect(board.InReview, rule.BlockManual, "cannot read")
			b.say("/drover retry")
		}
		if c.by == maintainer { // A round tells them that it could not be read.
			b.wait(time.Minute)
			b.answerWith(job.CommentAnswered)
		}
		b.expect(board.Done, "", "merged")
	}
}
