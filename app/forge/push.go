package forge

import (
	"time"

	"github.com/drover/drover/app/job"
)

// Push is one move of a branch, as GitHub has recorded it. Its actor is whoever
// signed in to push, where a commit's author is only a claim.
type Push struct {
	Act
	// Before is empty for the push that made the branch.
	Before, After job.SHA
	Forced        bool
}

// Pushes are the recent moves of one branch, newest first.
type Pushes []Push

// Leading lists the pushes that have brought the branch to head, newest first. It goes
// back to a known commit, to a time, or to the branch's start, whichever it meets
// first. complete is false if the record breaks off before that, or does not end at head.
func (p Pushes) Leading(head, known job.SHA, since time.Time) (leading Pushes, complete bool) {
	for _, push := range p {
		switch {
		case push.After != head:
			return leading, false
		case push.At.Before(since):
			return leading, true
		}
		leading = append(leading, push)
		head = push.Before
		if head == "" || head == known {
			return leading, true
		}
	}
	return leading, false
}
