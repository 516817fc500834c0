package faults

import (
	"slices"
	"time"

	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

const (
	// ciCheck is the repository's CI, and quickCheck one that passes at once and tests nothing.
	ciCheck, quickCheck = "test", "license/cla"
	// ciTimeout is the policy's, and so how long a check that does not start is waited for.
	ciTimeout = 3 * time.Minute
)

func ciOn(g *boardtest.GitHub, commit job.SHA) forge.CheckState {
	for _, check := range g.Checks[commit] {
		if check.Name == ciCheck {
			return check.State
		}
	}
	return ""
}

// checkBase has CI pass on the base, where there is a quick check to mistake for it.
func (g *github) checkBase() {
	if g.w.rules.QuickCheck && ciOn(g.GitHub, g.Base) == "" {
		g.Report(g.Base, ciCheck, forge.CheckPassed)
	}
}

// startQuickCheck passes it on a new commit, usually before CI has shown up.
func (g *github) startQuickCheck(head job.SHA) {
	if !g.w.rules.QuickCheck || !g.quickAt[head].IsZero() {
		return
	}
	g.quickAt[head] = now()
	g.w.after(0, func() { g.change(false, func() { g.Report(head, quickCheck, forge.CheckPassed) }) })
}

// isGreen allows a merge without CI only once that has had its time to start, and
// if another check that was expected has passed.
func (o *oracle) isGreen(saw *boardtest.GitHub, head job.SHA) bool {
	if state := ciOn(saw, head); state != "" {
		return state == forge.CheckPassed
	}
	quickAt := o.w.github.quickAt[head]
	return !quickAt.IsZero() && time.Since(quickAt) >= ciTimeout && len(saw.Precedent().Merged) > 0
}

func isApprovedAt(pull *forge.Pull, head job.SHA) bool {
	return slices.ContainsFunc(pull.Opinions, func(review forge.Review) bool { return review.By == maintainer && review.Approves == head })
}
