package board

import (
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// Status is what a card says about itself.
type Status struct {
	// NextAction says what the card waits for and who can end the wait. Like
	// every text in a Status it is plain, apart from `code spans`.
	NextAction string      `json:"next_action"`
	Block      *rule.Block `json:"block,omitempty"`
	// Person is true when the next move is a person's, though nothing is wrong.
	Person bool `json:"person,omitempty"`
	// Need says which move that is. It is empty for one that has no name.
	Need rule.Need `json:"need,omitempty"`
	// Waiting is true when the card waits for other cards.
	Waiting bool `json:"waiting,omitempty"`
	// BaseCard is the issue that is to mend the red base which holds the card's merge.
	BaseCard int `json:"base_card,omitempty"`
	// Checks is how CI stands on an open pull request's head, if it has reported.
	Checks forge.CheckState `json:"checks,omitempty"`
	// FailedChecks names those that are red on that head.
	FailedChecks []string `json:"failed_checks,omitempty"`
	// RedBase is set while the card waits because checks fail on its base.
	RedBase *rule.RedBase `json:"red_base,omitempty"`
	// ActOn is the number of another card of the repository, if the person's move is to be made there.
	ActOn int `json:"act_on,omitempty"`
	// StalledAt is when GitHub began to keep the card waiting without a reason.
	StalledAt time.Time `json:"stalled_at,omitzero"`
	// Advice is worth reading and holds nothing up.
	Advice []string `json:"advice,omitempty"`
}

// NeedsPerson reports whether the card stands still until someone acts.
func (s Status) NeedsPerson() bool {
	return s.Person || s.Block != nil && s.Block.Class.NeedsPerson()
}

// Finished reports whether nothing more is to happen to a card in this lane.
func (l Lane) Finished() bool { return l == Done || l == Cancelled }

// restingLane is the lane of an approved card on which no runner is working.
func (s situation) restingLane() Lane {
	switch {
	case s.card.Refinement != nil:
		return Backlog
	case s.card.Pull != 0 || s.card.Deliverable != nil:
		return InReview
	}
	return Ready
}

// workingLane is the lane of a card on which a runner is working. The rounds of
// a pull request are part of its review.
func (s situation) workingLane() Lane {
	if s.card.Refinement != nil || s.card.Build != nil && s.card.Pull != 0 {
		return s.restingLane()
	}
	return InProgress
}

// pausedLane is the lane of a card that is held up whether or not it is approved.
func (s situation) pausedLane() Lane {
	if s.card.Lane == Backlog {
		return Backlog
	}
	return s.restingLane()
}
