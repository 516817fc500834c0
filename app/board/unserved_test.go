package board_test

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

func TestAnAccountThatIsLeftOutWaits(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.claim(1)
	b.settle()
	b.Repo.Standing = board.Unserved
	b.say("/drover cancel")
	b.expect(board.Ready, rule.BlockInstallation, "drover accounts add")
	same(t, "labels", b.Issues[1].Labels, forge.Labels{"ready", "drover:blocked"})
	same(t, "statuses that say why", len(b.comments(1, "drover accounts add")), 1)
	same(t, "the job", b.jobs[1], nil)
	b.Repo.Standing = board.Active
	b.expect(board.Cancelled, "", "closed")
}
