package boardtest

import "github.com/drover/drover/app/forge"

// Precedent gives the checks on Main, and those of the pull request that was merged last.
func (g *GitHub) Precedent() forge.Precedent {
	precedent := forge.Precedent{Base: g.Checks[g.Base]}
	var last *forge.Pull
	for _, issue := range g.Issues {
		pull := issue.Pull()
		if pull == nil || pull.State != forge.PullMerged {
			continue
		}
		if last == nil || pull.ClosedAt.After(last.ClosedAt) || pull.ClosedAt.Equal(last.ClosedAt) && pull.Number > last.Number {
			last = pull
		}
	}
	if last != nil {
		precedent.Merged = []forge.MergedPull{{Before: g.Checks[last.Head]}}
	}
	return precedent
}
