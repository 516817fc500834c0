package board

import (
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// Facts is all that one pass has read about a card.
type Facts struct {
	Repo Repo
	// Issue is nil when the repository is not Active or the issue is gone.
	Issue *Issue
	// Pull is the pull request from the card's branch: a merged one if there is
	// one, else the open one, else the newest.
	Pull *Pull
	// Base is the branch that work is merged into, and Branch the card's own.
	Base, Branch Ref
	// Writers says, for the people that Unvetted named, who has write access.
	Writers map[Login]bool
	// PolicyProblems are set when the policy in hand is the last valid one.
	PolicyProblems []string
	// Job is the card's open job.
	Job *Job
}

// Ref is a branch. Head is empty when it does not exist.
type Ref struct {
	Name string
	Head job.SHA
}

// Issue is an issue as GitHub has it now.
type Issue struct {
	Title, Body string
	Open        bool
	OpenedAt    time.Time
	Labels      Labels
	// Labellings are the recent times that a label was put on, oldest first.
	Labellings []Labelling
	// Edits are the changes of body and title.
	Edits []Edit
	// UnlistedEditsBefore is zero when Edits is complete. Otherwise there may be
	// more of them, up to this time.
	UnlistedEditsBefore time.Time
	Comments            []Comment
}

// Labels are the names of an issue's labels.
type Labels []string

// Has ignores letter case, as GitHub does.
func (l Labels) Has(name string) bool {
	return slices.ContainsFunc(l, func(label string) bool { return strings.EqualFold(label, name) })
}

// Labelling is one entry of GitHub's history: someone put a label on.
type Labelling struct {
	Event EventID
	Label string
	By    Login
	At    time.Time
}

// EventID is GitHub's id of an entry in an issue's history.
type EventID string

// Edit is a change of an issue's body or title.
type Edit struct {
	By Login
	At time.Time
}

// CommentID is GitHub's id of a comment.
type CommentID int64

// Comment is a comment on an issue or in a pull request's conversation.
type Comment struct {
	ID   CommentID
	Body string
	// Ours is true when the App wrote it.
	Ours bool
}

// Pull is a pull request as GitHub has it now.
type Pull struct {
	Number   int
	State    PullState
	Draft    bool
	Head     job.SHA
	ClosedAt time.Time
	// Ours is true when the App opened it.
	Ours bool
}

// PullState is where a pull request stands.
type PullState string

// The states of a pull request.
const (
	PullOpen   PullState = "OPEN"
	PullClosed PullState = "CLOSED"
	PullMerged PullState = "MERGED"
)

func (p *Pull) is(state PullState) bool { return p != nil && p.State == state }

// Job is a job as the store has it.
type Job struct {
	ID    job.ID
	Card  Key
	State JobState
	Order job.Order
	// Heads are the commits that the job knows its branch to have been at.
	Heads []job.SHA
	// BaseHead is where the base was when the job was queued.
	BaseHead job.SHA
	// Attempts is also the number of the newest attempt.
	Attempts int
	// Runner is the name of the runner that claimed it last.
	Runner     string
	LeaseUntil time.Time
	// Refusal is why Admit keeps the job waiting.
	Refusal string
	// Result is set once the job is Reported.
	Result *job.Result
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
