package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// Decision is all that follows from one look at a card.
type Decision struct {
	// Questions, if there are any, are all that counts: answer them in the facts,
	// and decide again.
	Questions Questions
	// Card has no Lane when the issue is not a card, and then nothing else is set.
	Card   Card
	Events []Event
	// Handled are the requests that have now been dealt with.
	Handled []RequestKey
	// Answers are for those of them that were commands, and were not simply obeyed.
	Answers map[RequestKey]string
	// Retire is the open job that is over: stopped, or taken in if it has reported.
	Retire job.ID
	// RetireFrom is the state in which it was read. A claim or a report since then
	// is not on the card's account, so the decision must not be committed.
	RetireFrom JobState
	// Queue is the job to queue once Retire is out of the way.
	Queue *Job
	// Nudges are for other cards, and are committed with this one.
	Nudges []Nudge
	// Chores are to be filed with this commit, each unless one of its kind is under way.
	Chores []NewIssue
	// Writes are the difference between GitHub and the card, most urgent first.
	Writes []forge.Write
	// Again is when to look again even if nothing is heard. Zero is never.
	Again time.Time
}

// A rule looks at one concern. It returns true when it has settled the card's
// lane and next action, which ends the decision.
type rule func(*situation) bool

// commonRules come first for every card. All rules are in order of precedence.
var commonRules = []rule{
	// What has happened since the last look.
	takeResult,
	dateOffer,
	hearRemoval,
	takeRequests,
	hearCommands,
	obeyRequests,
	// Whether the card is alive, and may go on.
	finish,
	holdUnreachable,
	retractChore,
	cancelClosed,
	readThread,
	refine,
	adoptPull,
	requireApproval,
	liftMendedSetup,
	awaitPerson,
	holdOnBadPolicy,
}

// rulesOf has the rules that follow, for each kind of card.
var rulesOf = map[Kind][]rule{
	Feature: {
		blockClosedPull,
		requireTrustedPull,
		describePull,
		// The build.
		signCommit,
		followJob,
		awaitRetry,
		requireReady,
		awaitBlockers,
		startBuild,
		openPull,
		// The pull request, until nothing is wrong with it.
		awaitHead,
		awaitTitle,
		resolveConflict,
		answerComments,
		judgeChecks,
		awaitUndraftedChecks,
		awaitExpected,
		reviewHead,
		requestReviewers,
		// The merge.
		regateDraft,
		awaitRelease,
		awaitReviewers,
		satisfyGitHub,
		leaveToPerson,
		takeSlot,
		verifyMergedState,
		merge,
	},
	Task: {awaitVerdict, awaitAssignee, followJob, awaitRetry, requireReady, awaitBlockers, startTask},
	Plan: {signCommit, followJob, awaitRetry, awaitBlockers, startPlan, awaitAcceptance, proposeDecisions, fileIssues, awaitChildren},
	Epic: {awaitBlockers, readyChildren, awaitChildren},
}

// rules are a feature's for a chore too, which differs only in who writes its commit.
func (k Kind) rules() []rule {
	if k.HasPull() {
		return rulesOf[Feature]
	}
	return rulesOf[k]
}

// Decide works out what becomes of a card. For an issue that has no card yet,
// pass a Card with only its Key.
func Decide(card Card, facts Facts, policy policy.Policy, now time.Time) Decision {
	s := &situation{Facts: facts, policy: policy, now: now, was: card, card: card.clone()}
	if card.Lane == "" && !s.entersBoard() {
		return Decision{Card: card, Questions: s.decision.Questions}
	}
	if s.readIsStale() {
		return Decision{Card: card, Again: now.Add(time.Second)}
	}
	s.card.Status, s.card.Slot = Status{}, ""
	s.card.Update = Update{}
	s.observe()
	if s.Issue != nil {
		s.catchUp()
	}
	s.applyRules()
	if s.decision.Questions.Any() {
		return Decision{Card: card, Questions: s.decision.Questions}
	}
	s.recallChildren()
	s.dropUnwanted()
	s.card.Status.Advice = slices.Concat(s.card.Status.Advice, s.textAdvice(), s.threadAdvice(), s.card.Notes)
	s.recordChanges()
	if s.Issue != nil {
		s.showText()
		s.stamp()
		s.alertApprover()
		s.sendPendingWrites()
		s.display()
	}
	s.decision.Card = s.card
	return s.decision
}

func (s *situation) applyRules() {
	if s.Repo.Standing == Unserved {
		s.apply(unservedRules)
		return
	}
	if !s.apply(commonRules) {
		s.apply(s.card.Kind.rules())
	}
	// The thread is read ahead of the approval, and depends on it.
	if s.Issue != nil && s.card.Conversation.Digest != "" && s.card.Approval != s.was.Approval && !s.card.Lane.Finished() {
		readThread(s)
	}
}

// apply reports whether one of the rules has settled the card, or asked a question.
func (s *situation) apply(rules []rule) bool {
	return slices.ContainsFunc(rules, func(rule rule) bool { return rule(s) || s.decision.Questions.Any() })
}

// situation is a decision in the making.
type situation struct {
	Facts
	policy policy.Policy
	now    time.Time

	was, card Card
	// text is the approved text, parsed. It is set by requireApproval.
	text spec.Issue
	// keepJob and keepQueued are set by the rule that still wants the open job,
	// or the pull request's place in the merge queue.
	keepJob, keepQueued bool
	// commands are the trusted requests that have yet to be obeyed, oldest first.
	commands []Request
	// alert is set by a rule that needs the approver although nothing is blocked.
	alert    Alert
	decision Decision
}

// dropUnwanted ends what an earlier decision started and no rule wants now.
func (s *situation) dropUnwanted() {
	if !s.keepJob {
		s.stopJob("it is no longer needed")
	}
	if s.Pull.Is(forge.PullOpen) && s.Pull.Queue.Entered && !s.card.Evidence.SentAt.IsZero() && !s.keepQueued {
		s.write(forge.Dequeue{Pull: s.Pull.ID})
	}
}

// wait settles the card in a lane.
func (s *situation) wait(lane Lane, format string, args ...any) bool {
	s.card.Lane = lane
	s.card.Status.NextAction = fmt.Sprintf(format, args...)
	return true
}

// await settles a card in review.
func (s *situation) await(format string, args ...any) bool { return s.wait(InReview, format, args...) }

// block settles the card in a lane, flagged.
func (s *situation) block(lane Lane, block Block, format string, args ...any) bool {
	s.card.Status.Block = &block
	return s.wait(lane, format, args...)
}

// restingLane is the lane of an approved card on which no runner is working.
func (s *situation) restingLane() Lane {
	switch {
	case s.card.Refinement != nil:
		return Backlog
	case s.card.Pull != 0 || s.card.Deliverable != nil:
		return InReview
	}
	return Ready
}

func (s *situation) write(w forge.Write) { s.decision.Writes = append(s.decision.Writes, w) }

func (s *situation) lookAgain(at time.Time) {
	if s.decision.Again.IsZero() || at.Before(s.decision.Again) {
		s.decision.Again = at
	}
}
