package board

import (
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
)

// startBuild wants the build of a card that has none.
func startBuild(s approved) step {
	switch {
	case s.card.Build != nil:
		return pass
	case s.startingOver():
		return wait(Ready, awaitSetAside)
	case s.card.Kind == Chore:
		return run(s.choreOrder())
	}
	order := s.order(job.Build)
	fixes := s.card.PendingFixes
	order.Feedback.Comments = append(order.Feedback.Comments, fixes[:min(len(fixes), landing.MaxRoundComments)]...)
	order.MendsBase = s.mendsBase()
	order.MayChangeNothing = s.card.Trigger.Routine != "" && s.Branch.Head == "" && s.card.Spent.Previous == "" && len(fixes) == 0
	// Any card of the first priority may be meant to mend a red base.
	order.Preflight = s.policy.Preflight && s.card.Priority > 0 && !order.MendsBase && !order.OtherBase
	order.Solve = s.policy.Search()
	return run(order)
}

const awaitSetAside = "Waiting for GitHub to set the old branch aside."

// publishCommit puts a staged commit on the branch. It names the commit and not its
// ref, so nothing but what was screened gets there.
func publishCommit(s approved) step {
	staged := s.card.Staged
	if staged == nil {
		return pass
	}
	write := forge.PublishCommit{Commit: staged.Result.Head, Branch: s.card.Branch(), From: staged.From, Sign: staged.Order.Staged}
	write.Guest = staged.Order.Guest != nil
	if rewording := staged.Result.Rewording; rewording != nil && !write.Guest {
		write.Onto = rewording.Onto
	}
	return wait(s.workingLane(), "Waiting for GitHub to put the commit on the branch.").writing(write)
}
