// Package landing takes one pull request from open to merged: its checks,
// comments, rounds, review and merge. It knows no issue and no card.
//
// A caller first gives the State what has happened, through Observe, the Take
// methods, Confirm and Refuse. Next then says what is to be done.
package landing

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/train"
)

// Input is all that Next is told besides the State.
type Input struct {
	Repo forge.RepoName
	Pull forge.Pull
	// Branch is the pull request's own, and Base the one that Drover may merge it into.
	Branch, Base forge.Ref
	// Protection is the base's classic branch protection. Its rulesets are looked up.
	Protection forge.BranchRules
	Answers    rule.Answers
	Policy     policy.Policy
	Now        time.Time
	// Skew is how far GitHub's clock is ahead of Now.
	Skew time.Duration

	// Listed are the files that a trusted person has approved for change. Orders have them as Brief.Files.
	Listed []string
	// Late are trusted comments, outside any review, that the work was done without.
	// The ID of each stands for its present wording.
	Late []job.Remark
	// AffordsBots is true while there is budget for a round that only answers reviewing bots.
	AffordsBots bool

	// Pending are the earlier steps' Once writes that GitHub has yet to confirm.
	Pending []forge.Write
	// StalledAt is that of the last step.
	StalledAt time.Time

	// OtherLabels are labels elsewhere that count as the pull request's, and
	// OtherUnlabellings the times that one of those was taken off.
	OtherLabels       forge.Labels
	OtherUnlabellings []forge.Labelling
	// Proposal is true when Drover has suggested the change itself. A person merges those.
	Proposal bool
	// Paused is true while someone holds work back, and Pause says who.
	Paused bool
	Pause  rule.Pause
	// MustWait is true when the caller has its own reason not to merge yet. Once
	// nothing else is in the way, Next returns a step that does not settle.
	MustWait bool
	// RedBase is the wait for a base whose checks fail. It is zero if the merge need not wait.
	RedBase rule.Step
	// MendsBase is true for the pull request that is to make those checks pass.
	MendsBase bool
	// Line has the other pull requests that are on their way into Base.
	Line train.Line
	// Foreign is true for code that jobs give no grants.
	Foreign bool

	// Description gives the merge's commit a body, if the build's own commit has none.
	Description string
	// Footers end the message of the merge's commit.
	Footers []string
}

// view is the Input as a rule reads it.
type view struct {
	Input
	lookup *rule.Lookup
}

// cleared is the view of a pull request that every one of reviewRules has let
// pass. A rule that takes it cannot be listed among them.
type cleared struct{ view }

// reviewRules hold a pull request until nothing is wrong with it and nobody
// objects. The first that settles wins.
var reviewRules = []func(State, view) (State, rule.Step){
	// Nothing is judged while GitHub shows something out of date.
	awaitHead,
	awaitTitle,
	reportProof,
	// Work that makes a new head comes before waiting for checks on this one.
	resolveConflict,
	answerComments,
	proveHead,
	judgeChecks,
	awaitUndraftedChecks,
	awaitExpected,
	// A coder reviews only what is green, and people only what it has passed.
	reviewHead,
	answerLateRemarks,
	awaitBots,
	requestReviewers,
	regateDraft,
	// People, and GitHub's own rules.
	awaitRelease,
	awaitReviewers,
	holdWeakenedTests,
	awaitDeclined,
	resolveThreads,
	satisfyGitHub,
	leaveToPerson,
}

// mergeRules follow. The last of them always settles.
var mergeRules = []func(State, cleared) (State, rule.Step){
	awaitGreenBase,
	blockFailedMerge,
	followLine,
	verifyMergedState,
	merge,
}

// Next says what a pull request needs now, and returns the State to keep if that
// step is taken. It changes neither argument.
//
// The order of a wanted job has only its kind, its feedback and, for a review,
// the author. The caller adds what it tells every job.
func Next(s State, input Input) (State, rule.Step) {
	if input.Pull.State != forge.PullOpen {
		return s, rule.Wait("Nothing: the pull request is no longer open.")
	}
	if s.Build == nil {
		s.Adopt(input.Pull)
	}
	lookup := &rule.Lookup{Answers: input.Answers, Trust: input.Policy.Trust, Protection: input.Protection}
	in := view{Input: input, lookup: lookup}

	var step rule.Step
	for _, next := range reviewRules {
		earlier := step
		s, step = next(s, in)
		in.Pending = slices.Concat(in.Pending, step.Once)
		step = step.After(earlier)
		step.Missing = lookup.Missing
		if step.Settles() || step.Missing.Any() {
			return s, step
		}
	}
	if in.MustWait {
		return s, step
	}
	for _, next := range mergeRules {
		earlier := step
		s, step = next(s, cleared{in})
		step = step.After(earlier)
		step.Missing = lookup.Missing
		if step.Settles() || step.Missing.Any() {
			break
		}
	}
	return s, step
}

// pass is the step of a rule that has nothing to say.
var pass rule.Step
