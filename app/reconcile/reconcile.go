// Package reconcile makes the passes that read GitHub: over a card, a
// repository, an installation and the App. A pass reads facts, lets package
// board decide, commits, and then writes to GitHub.
package reconcile

import (
	"errors"
	"time"
)

// ErrOutOfReach means that GitHub no longer shows a repository under the name
// or the installation that the store has for it.
var ErrOutOfReach = errors.New("the repository is out of the installation's reach")

// Refusal is an answer from GitHub that asking again will not change.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// ErrJobMoved means that a job was claimed or has reported since its card was read.
var ErrJobMoved = errors.New("the card's job has moved on")

// ErrLineMoved means that the line which a card joins has changed since it was read.
var ErrLineMoved = errors.New("the line has moved")

// Clock relates the service's time to GitHub's.
type Clock interface {
	// Skew is how far GitHub's clock is ahead, as its answers so far have shown.
	Skew() time.Duration
}
