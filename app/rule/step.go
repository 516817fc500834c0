// Package rule has what the rules of the board and of a pull request share. A
// rule changes nothing: it reads facts, and returns a Step that says what it wants.
package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Step is what a rule wants. The zero Step wants nothing, and lets the next rule go on.
type Step struct {
	// Say is the next action: what the work waits for, and who can end the wait.
	Say string
	// Block is set when the work cannot go on by itself.
	Block *Block
	// Person is true when the next move is a person's, though nothing is wrong.
	Person bool
	// Need says which move that is. It is empty for one that has no name.
	Need Need
	// Alert is set when the approver must be told, though nothing is blocked.
	Alert Alert
	// StalledAt is when GitHub began to keep the work waiting without a reason.
	StalledAt time.Time
	// RedBase is set when the work waits because checks fail on its base.
	RedBase *RedBase

	// Job is a job to run. How that job stands is then the next action.
	Job *Want
	// Place keeps the pull request in its base's line, and says where it stands. Any other step takes it out.
	Place string
	// StaysQueued keeps the pull request in GitHub's merge queue. Any other step takes it out.
	StaysQueued bool

	// The remaining fields count whether or not the step settles.

	// Writes are safe to repeat, and are sent for as long as a rule returns them.
	Writes []forge.Write
	// Once are stored before they are sent, so that a crash neither loses nor doubles them.
	Once []forge.Write
	// Notes are kept, and shown from now on.
	Notes []string
	// Advice is shown until the next decision.
	Advice []string
	// Again is when to look again even if nothing is heard. Zero is never.
	Again time.Time
	// Missing, if it has any facts, is all that counts: read them, and decide again.
	Missing MissingFacts
}

// Want is a job that a rule asks for. An open job with the same order is kept.
type Want struct {
	Order job.Order
	// Failed are red checks. Their logs are read only if a new job has to be queued.
	Failed forge.Checks
}

// RedBase says which checks fail on a commit of a base. It is stored as JSON.
type RedBase struct {
	Branch string   `json:"branch"`
	Commit job.SHA  `json:"commit"`
	Checks []string `json:"checks"`
}

// Alert is a reason to mention the approver.
type Alert struct {
	// Topic is stored, so that each is told of once. Reason may be reworded freely.
	Topic  string
	Reason string
}

// Wait is a step that says what the work waits for.
func Wait(format string, args ...any) Step {
	return Step{Say: fmt.Sprintf(format, args...)}
}

// WaitForPerson is a wait that a person must end, though nothing is wrong.
func WaitForPerson(format string, args ...any) Step {
	return Step{Say: fmt.Sprintf(format, args...), Person: true}
}

// Blocked is a wait because something is wrong.
func Blocked(block Block, format string, args ...any) Step {
	return Step{Say: fmt.Sprintf(format, args...), Block: &block}
}

// Run is a step that wants a job.
func Run(order job.Order) Step { return Step{Job: &Want{Order: order}} }

// Settles reports whether the step ends the decision, so that no later rule is asked.
func (s Step) Settles() bool { return s.Say != "" || s.Job != nil }

// Until returns the step with a look at this time, unless it has an earlier one.
func (s Step) Until(at time.Time) Step {
	s.Again = Sooner(s.Again, at)
	return s
}

// Alerting returns the step with a mention of the approver.
func (s Step) Alerting(alert Alert) Step {
	s.Alert = alert
	return s
}

// After returns the step with the writes, notes, advice and look of an earlier one that did not settle.
func (s Step) After(earlier Step) Step {
	s.Writes = slices.Concat(earlier.Writes, s.Writes)
	s.Once = slices.Concat(earlier.Once, s.Once)
	s.Notes = slices.Concat(earlier.Notes, s.Notes)
	s.Advice = slices.Concat(earlier.Advice, s.Advice)
	return s.Until(earlier.Again)
}

// Sooner is the earlier of two times, where zero stands for never.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
