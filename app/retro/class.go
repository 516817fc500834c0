// Package retro learns from the history of attempts: what went wrong how often,
// and what to tell the next coder. It does no I/O and reads no clock.
package retro

import (
	"slices"

	"github.com/drover/drover/app/job"
)

// Class is a way in which work falls short. It is drawn from typed values alone,
// never from what anyone wrote.
type Class string

// The classes that are not those of a job's failure.
const (
	// RedGate means the work was published with its gate red, or a search had to climb past its first candidate.
	RedGate Class = "red-gate"
	// OpenRequirements means a build left a requirement open, or the goal check found one unmet.
	OpenRequirements Class = "open-requirements"
	// RedChecks means failed checks took a round.
	RedChecks Class = "red-checks"
	// ReviewFindings means the review gate's findings took a round.
	ReviewFindings Class = "review-findings"
	// ChangesRequested means a person's comments took a round.
	ChangesRequested Class = "changes-requested"
	// Rejected means a deliverable or an outline was sent back.
	Rejected Class = "rejected"
	// RedMergedState means the work failed the gate once the base was merged in.
	RedMergedState Class = "red-merged-state"
	// Other is a failure of a class that this version does not know.
	Other Class = "other"
)

// CauseOf says what had gone wrong for a job to be needed. It is empty for most.
func CauseOf(order job.Order, result job.Result) Class {
	switch feedback := order.Feedback; {
	case order.Kind == job.Resolve:
		return Class(job.Conflict)
	case feedback.Rejected != "":
		return Rejected
	case order.Kind != job.Fix:
		return ""
	case len(feedback.Comments) > 0 && askedNoChange(feedback.Comments, result):
		return ""
	case len(feedback.Comments) > 0:
		return ChangesRequested
	case len(feedback.Findings) > 0:
		return ReviewFindings
	}
	return RedChecks
}

// askedNoChange reports whether the comments have turned out to be questions or talk.
func askedNoChange(comments []job.Comment, result job.Result) bool {
	return !slices.ContainsFunc(comments, func(comment job.Comment) bool {
		return !result.TakesAsTalk(comment) && result.ReplyTo(comment.ID).Outcome != job.CommentAnswered
	})
}

// OutcomeOf says how an attempt fell short. It is empty for one that did not, or
// that only made way for someone's push, or asked a question, or ran with others' changes.
func OutcomeOf(order job.Order, result job.Result) Class {
	kind := order.Kind
	// A search climbs only when its first candidate has fallen short.
	foundOn := func(rungs ...job.Rung) bool {
		return result.Search != nil && slices.Contains(rungs, result.Search.Rung)
	}
	switch failure := result.Failure; {
	case order.Car.IsBehind(), result.FoundNothingToDo(order), failure != nil && (failure.Class == job.BranchMoved || failure.Class == job.Question):
		return ""
	case failure != nil && advice[Class(failure.Class)].text == "":
		return Other
	case failure != nil:
		return Class(failure.Class)
	case result.Gate.Verdict == job.Failed && kind == job.Verify:
		return RedMergedState
	case result.Gate.Verdict == job.Failed, foundOn(job.BestOfKRung, job.TreeRung, job.FusionRung):
		return RedGate
	case foundOn(job.GoalRung):
		return OpenRequirements
	case kind == job.Build && slices.ContainsFunc(result.Ledger, func(d job.Disposition) bool { return d.State == job.Open }):
		return OpenRequirements
	}
	return ""
}
