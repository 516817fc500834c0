package board

import (
	"fmt"
	"maps"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// Decision is all that follows from one look at a card.
type Decision struct {
	// Card has no Lane when the issue is not a card, and then nothing else is set.
	Card   Card
	Events []Event
	// Retire is the open job that is over: stopped, or taken in if it has reported.
	Retire job.ID
	// Queue is the job to queue once Retire is out of the way.
	Queue *Job
	// Writes are the difference between GitHub and the card, most urgent first.
	Writes []Write
	// Again is when to look again even if nothing is heard. Zero is never.
	Again time.Time
}

// A rule looks at one concern. It returns true when it has settled the card's
// lane and next action, which ends the decision.
type rule func(*situation) bool

// rules are in order of precedence.
var rules = []rule{
	takeResult,
	finishMerged,
	holdUnreachable,
	cancelClosed,
	requireApproval,
	holdOnBadPolicy,
	requireFeature,
	awaitPerson,
	blockClosedPull,
	requireReady,
	followJob,
	awaitRetry,
	startBuild,
	openPull,
	awaitMerge,
}

// Decide works out what becomes of a card. For an issue that has no card yet,
// pass a Card with only its Key.
func Decide(card Card, facts Facts, policy policy.Policy, now time.Time) Decision {
	if card.Lane == "" && !entersBoard(facts.Issue, policy) {
		return Decision{Card: card}
	}
	s := &situation{Facts: facts, policy: policy, now: now, was: card, card: card}
	s.card.Status = Status{}
	s.card.Intents = maps.Clone(card.Intents)
	if card.Lane == "" {
		s.record(Event{Type: EventCreated})
	}
	s.observe()
	for _, rule := range rules {
		if rule(s) {
			break
		}
	}
	s.recordChanges()
	if s.Issue != nil {
		s.display()
	}
	s.decision.Card = s.card
	return s.decision
}

// situation is a decision in the making. Rules never write through a pointer
// that came with the card, so the caller's copy stays as it was.
type situation struct {
	Facts
	policy policy.Policy
	now    time.Time

	was, card Card
	// text is the approved text, parsed. It is set by requireApproval.
	text     spec.Issue
	decision Decision
}

// wait settles the card in a lane.
func (s *situation) wait(lane Lane, format string, args ...any) bool {
	s.card.Lane = lane
	s.card.Status.NextAction = fmt.Sprintf(format, args...)
	return true
}

// block settles the card in a lane, flagged.
func (s *situation) block(lane Lane, block Block, format string, args ...any) bool {
	s.card.Status.Block = &block
	return s.wait(lane, format, args...)
}

// restingLane is the lane of an approved card on which no runner is working.
func (s *situation) restingLane() Lane {
	if s.card.Pull != 0 {
		return InReview
	}
	return Ready
}

func (s *situation) write(w Write) { s.decision.Writes = append(s.decision.Writes, w) }

func (s *situation) lookAgain(at time.Time) {
	if s.decision.Again.IsZero() || at.Before(s.decision.Again) {
		s.decision.Again = at
	}
}
