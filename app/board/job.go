package board

import (
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
)

// Job is a job as the store has it.
type Job struct {
	ID job.ID
	// Card has no number for a job of the repository itself.
	Card  Key
	State JobState
	Order job.Order
	// Heads are the commits that the job knows its branch to have been at, the
	// one that it was queued on first.
	Heads []job.SHA
	// Checkpoints are the last commits that it, or the job it follows, saved its work as.
	Checkpoints []job.SHA
	// BaseHead is where the base was when the job was queued.
	BaseHead job.SHA
	// Attempts is also the number of the newest attempt.
	Attempts int
	// Runner is the name of the runner that claimed it last.
	Runner     string
	LeaseUntil time.Time
	// Activity is set for a Running job, in a pass over its card.
	Activity Activity
	// WaitReason is why Admit keeps the job waiting.
	WaitReason WaitReason
	// Result is set once the job is Reported.
	Result *job.Result
	// Unreported is what the attempts without a result had used at their last renewals,
	// and Superseded the part of all but the newest. Only a pass over the card is given them.
	Unreported, Superseded job.Usage
}

// JobState is where a job stands.
type JobState string

// The states of a job. The first four are open, and a card has one open job at most.
const (
	Queued  JobState = "queued"
	Running JobState = "running"
	// Lapsed is a job whose runner fell silent. That runner can carry on until
	// another claims the job.
	Lapsed JobState = "lapsed"
	// Reported is a job whose result no pass has taken in yet.
	Reported JobState = "reported"
	Finished JobState = "finished"
	Stopped  JobState = "stopped"
)

// Waiting reports whether a runner could claim the job.
func (j Job) Waiting() bool { return j.State == Queued || j.State == Lapsed }

// purpose says what an order is for, to follow "waiting for a runner to".
func purpose(order job.Order) string {
	switch feedback := order.Feedback; {
	case order.Kind == job.Fix && len(feedback.Checks) > 0:
		return "mend the failure of " + prose.Quoted(feedback.CheckNames())
	case order.Kind == job.Fix && len(feedback.Comments) > 0:
		return "answer " + prose.Counted(len(feedback.Comments), "comment")
	case order.Kind == job.Fix && len(feedback.Findings) > 0:
		return "mend what the review found"
	case order.Car.IsBehind():
		return order.Kind.Purpose() + " and " + prose.Counted(len(order.Car.Ahead), "other") + " ahead of it"
	}
	return order.Kind.Purpose()
}
