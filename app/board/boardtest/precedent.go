package boardtest

import "github.com/drover/drover/app/board"

// Precedent gives the checks on Main, and those of the pull request that was merged last.
func (g *GitHub) Precedent() board.Precedent {
	precedent := board.Precedent{Base: g.Checks[g.Base]}
	var last *board.Pull
	for _, issue := range g.Issues {
		pull := issue.Pull()
		if pull == nil || pull.State != board.PullMerged {
			continue
		}
		if last == nil || pull.ClosedAt.After(last.ClosedAt) || pull.ClosedAt.Equal(last.ClosedAt) && pull.Number > last.Number {
			last = pull
		}
	}
	if last != nil {
		precedent.Merged = []board.MergedPull{{Before: g.Checks[last.Head]}}
	}
	return precedent
}
