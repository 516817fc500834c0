package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

func TestEveryWaitForGitHubEnds(t *testing.T) {
	for waitsFor, cause := range map[string]func(*forge.Pull){
		"a rule of `main`":     func(p *forge.Pull) { p.Merge = forge.MergeBlocked },
		"to work out whether":  func(p *forge.Pull) { p.Merge = forge.MergeUnknown },
		"to show the branch's": func(p *forge.Pull) { p.Head = "0ddba11" },
	} {
		t.Run(waitsFor, func(t *testing.T) {
			b := inReview(t, autoMerge)
			b.ci(forge.CheckPassed)
			b.ChangePull(1, cause)
			b.settle()
			b.wait(14 * time.Minute)
			b.expect(board.InReview, "", waitsFor)
			b.wait(time.Minute)
			b.expect(board.InReview, rule.BlockMerge, "After 15 minutes")
			same(t, "whether it is in line", b.cards[1].Car.InLine(), false)
			same(t, "mentions", len(b.comments(1, "@maintainer")), 1)
			b.say("/drover retry")
			b.expect(board.InReview, "", waitsFor)
		})
	}
}
