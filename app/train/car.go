// Package train decides how the pull requests that are ready to merge into one base
// are verified side by side, each on top of those ahead of it. It does no I/O.
//
// It only saves time, and keeps merges in order. Whether a verdict allows a merge is
// for package landing to say, which compares it with the base as it is.
package train

import (
	"slices"
	"time"

	"github.com/drover/drover/app/job"
)

// Car is a pull request that stands in line. It is stored as JSON.
type Car struct {
	Pull int     `json:"pull"`
	Head job.SHA `json:"head"`
	Base string  `json:"base"`
	// Ticket orders the line. A car that joins draws a higher one than all that are there.
	Ticket int `json:"ticket"`
	// Requeued is true for a car that has gone to the back, because its run gave no verdict.
	Requeued bool `json:"requeued,omitempty"`
	// Alone is true for a car that is verified only once it is first.
	Alone bool `json:"alone,omitempty"`
	// Foreign is true for code that is given no grants, so it must never run in another card's job.
	Foreign bool `json:"foreign,omitempty"`
	// FailedBefore is true for a car that was red on an earlier base, and so is likely to be red again.
	FailedBefore bool `json:"failed_before,omitempty"`
	// Run is zero until its turn to be verified has come.
	Run Run `json:"run,omitzero"`

	// SentAt is when its merge was last asked for, and SentOnto where the base was then.
	SentAt   time.Time `json:"sent_at,omitzero"`
	SentOnto job.SHA   `json:"sent_onto,omitempty"`
	// MergedAs is the commit that its merge has left on the base. It then stands in line no longer.
	MergedAs job.SHA `json:"merged_as,omitempty"`
}

// InLine reports whether there is a car, and it has yet to be merged.
func (c *Car) InLine() bool { return c != nil && c.MergedAs == "" }

// RunID names the car's present run.
func (c Car) RunID() RunID { return RunID{Ticket: c.Ticket, Try: c.Run.Try} }

// RunID names a run within its line.
type RunID struct {
	Ticket int `json:"ticket"`
	Try    int `json:"try"`
}

// Run is one verification of a car.
type Run struct {
	// Try counts the car's runs, from 1.
	Try int `json:"try"`
	// Follows is the run of the last car of Ahead. If that one is void, so is this.
	Follows RunID `json:"follows,omitzero"`
	// Ahead are the heads that it is on top of. It has none if it is on the base alone.
	Ahead []job.SHA `json:"ahead,omitempty"`
	Terms Terms     `json:"terms"`

	Outcome Outcome `json:"outcome,omitempty"`
	// Gate is the verdict of a run behind others, and Onto the git tree that they and the base made.
	Gate job.Gate `json:"gate,omitzero"`
	Onto job.SHA  `json:"onto,omitempty"`
}

// Terms are what the policy says about a run. One on other terms proves nothing.
type Terms struct {
	Commands job.Fingerprint `json:"commands"`
	Rebase   bool            `json:"rebase,omitempty"`
}

// Outcome is how a run has ended.
type Outcome string

// The outcomes of a run.
const (
	Pending Outcome = ""
	Green   Outcome = "green"
	Red     Outcome = "red"
	// Unclear is a run without a verdict, as after a conflict or a failed setup.
	Unclear Outcome = "unclear"
)

// Order is what a runner is told of the run. One on the base alone serves every try.
func (r Run) Order() job.Car {
	if len(r.Ahead) == 0 {
		return job.Car{Rebase: r.Terms.Rebase}
	}
	return job.Car{Ahead: r.Ahead, Try: r.Try, Rebase: r.Terms.Rebase}
}

// IsDoneBy reports whether a job with this order does the run.
func (r Run) IsDoneBy(order job.Order) bool {
	own := r.Order()
	terms := Terms{Commands: order.Commands.Fingerprint(), Rebase: order.Car.Rebase}
	return r.Terms == terms && own.Try == order.Car.Try && slices.Equal(own.Ahead, order.Car.Ahead)
}
