package board

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// landPull has package landing take the pull request to its merge. It passes only
// when nothing but the card's blockers may be in the way.
func landPull(s proposed) step {
	state, next := landing.Next(s.card.State, s.landingInput())
	s.card.State = state
	s.card, next = s.tellOfRedBase(next)
	if want := next.Job; want != nil {
		next.Job = &rule.Want{Order: s.roundOrder(want.Order), Failed: want.Failed}
	}
	if next.Need == rule.NeedMerge || next.Need == rule.NeedReview {
		next.Say += s.mergeCaution()
	}
	wanted := step{Step: next, Lane: InReview}.remembering(s.card)
	return s.mindBranch(s.keepCodersOff(wanted))
}

// mergeCaution keeps a person from merging a dependent before what it depends on.
func (s proposed) mergeCaution() string {
	if !s.mayHaveBlockers() {
		return ""
	}
	var names []string
	for _, blocker := range s.blockers() {
		if !blocker.done() {
			names = append(names, s.nameOf(blocker))
		}
	}
	if names == nil {
		return ""
	}
	return " It depends on " + prose.Enumerate(names) + ", which should be done first."
}

// mayHaveBlockers spares most cards a call to GitHub. WaitsFor alone would not do: it lacks
// what was added since the last look, and blockers that are planned or on another Drover.
func (s proposed) mayHaveBlockers() bool {
	if len(s.card.WaitsFor) > 0 || len(s.text.DependsOn) > 0 || s.Issue.HasBlockers {
		return true
	}
	if s.Linked == nil {
		s.lookup.missingLinked = true
		return false
	}
	return *s.Linked
}

func (s proposed) landingInput() landing.Input {
	before, after := aroundIssue(s.build.Summary, s.card.Number)
	return landing.Input{
		Repo:       s.Repo.Name,
		Pull:       s.pull,
		Branch:     s.Branch,
		Base:       s.target(),
		Protection: s.Protection,
		Answers:    s.lookup.Answers,
		Policy:     s.landingPolicy(),
		Now:        s.now,
		Skew:       s.Skew,

		Listed:      s.brief().Files,
		Late:        s.lateRemarks(),
		AffordsBots: s.card.Spent.affordsBots(s.policy.Budget),

		Pending:   s.card.pendingWrites(),
		StalledAt: s.was.Status.StalledAt,

		OtherLabels:       s.Issue.Labels,
		OtherUnlabellings: s.Issue.Unlabellings,
		Proposal:          !s.card.Kind.MergesByPolicy(),
		Paused:            s.Repo.Paused,
		Pause:             s.Repo.Pause,
		MustWait:          s.card.Stack.On != 0 || !s.blockersKnownDone() || s.awaitsScreening(),
		Line:              s.Lines[s.Base.Name],
		RedBase:           s.redBaseWait(),
		MendsBase:         s.mendsBase(),
		Foreign:           s.getsLess(),

		Description: before + after,
		Footers:     s.mergeFooters(),
	}
}

// roundOrder adds what every job of the card is told to an order that landing wants.
func (s proposed) roundOrder(wanted job.Order) job.Order {
	order := s.order(wanted.Kind)
	previous := order.Feedback.Previous
	order.Feedback = wanted.Feedback
	order.Feedback.Previous = previous
	order.Author = wanted.Author
	order.Car = wanted.Car
	order.MayAsk = order.MayAsk && !order.Feedback.OnlyAdvice() // A bot must never block a card.
	order.Thread = withoutFeedback(order.Thread, order.Feedback)
	return order
}

// mergeFooters name the issue without a closing keyword, because Drover closes that itself.
func (s proposed) mergeFooters() []string {
	footers := []string{fmt.Sprintf("Issue: #%d", s.card.Number)}
	if approver := s.coAuthor(); approver.Email != "" && !strings.Contains(s.build.Message, "<"+approver.Email+">") {
		footers = append(footers, fmt.Sprintf("Co-authored-by: %s <%s>", approver.Name, approver.Email))
	}
	return footers
}

// adviseOnBuild tells reviewers what the build cannot vouch for. It never settles.
func adviseOnBuild(s proposed) step {
	var advice []string
	if s.build.Latest().Gate.Verdict == job.GateNotFound {
		advice = append(advice, noGateAdvice)
	}
	if s.card.NewText && !s.build.Adopted && !sameBrief(s.build.Brief, s.brief()) {
		advice = append(advice, "The issue has been edited since it was built. `/drover fix TEXT` has the pull request follow.")
	}
	return step{Step: rule.Step{Advice: advice}}
}
