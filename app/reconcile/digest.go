package reconcile

import (
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Digest sums up what can change about an open pull request without GitHub listing it
// as updated. The zero Digest is that of one which cannot be summed up, or is gone.
type Digest struct {
	// Sum covers its head, its checks, which threads are resolved and its place in a merge queue.
	Sum string `json:"sum,omitempty"`
	// Merge says whether it can be merged. It is empty while GitHub works that out.
	Merge string `json:"merge,omitempty"`
	// Base is the head of the branch that it is into.
	Base job.SHA `json:"base,omitempty"`
	// Blockers counts the open issues that GitHub lists as blocking the card's.
	Blockers int `json:"blockers,omitempty"`
}

// Seen is a card's pull request as the card's last pass saw it.
type Seen struct {
	Digest
	Pull forge.NodeID `json:"pull,omitempty"`
	// Issue is asked for too, because no list shows that it was deleted or transferred.
	Issue forge.NodeID `json:"issue,omitempty"`
	At    time.Time    `json:"at,omitzero"`
	// IgnoresBase is true for a card that only waits for a person. A push to its base
	// matters only if it changes whether the pull request can be merged.
	IgnoresBase bool `json:"ignores_base,omitempty"`
}

// decided completes what a pass has seen with what it made of it.
func (s Seen) decided(card board.Card, again, now time.Time) Seen {
	if s.Sum == "" {
		return Seen{}
	}
	s.At = now
	s.IgnoresBase = card.Status.Person && card.Status.Block == nil && again.IsZero()
	return s
}

// isOutdatedBy reports whether the card needs another pass.
func (s Seen) isOutdatedBy(now Digest) bool {
	return now.Sum != s.Sum || now.Blockers != s.Blockers || now.Merge != "" && now.Merge != s.Merge || !s.IgnoresBase && now.Base != s.Base
}
