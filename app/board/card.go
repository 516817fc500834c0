// Package board decides what happens to a card. It does no I/O and reads no
// clock: Decide turns a card and the facts about it into the next card and the
// work to do, and Admit says whether a queued job may start.
package board

import (
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// Key names a card for good: a repository keeps its id when it is renamed.
type Key struct {
	Repo   RepoID `json:"repo"`
	Number int    `json:"number"`
}

// branchPrefix starts the name of every card's branch.
const branchPrefix = "drover/issue-"

// Branch is the branch of the card's pull request.
func (k Key) Branch() string { return branchPrefix + strconv.Itoa(k.Number) }

// IssueOfBranch is the inverse of Key.Branch.
func IssueOfBranch(branch string) (number int, ok bool) {
	number, err := strconv.Atoi(strings.TrimPrefix(branch, branchPrefix))
	return number, err == nil && number > 0 && Key{Number: number}.Branch() == branch
}

// Lane is where a card stands on the board.
type Lane string

// The lanes, in the order that a card passes them.
const (
	Backlog    Lane = "backlog"
	Ready      Lane = "ready"
	InProgress Lane = "in_progress"
	InReview   Lane = "in_review"
	Done       Lane = "done"
	Cancelled  Lane = "cancelled"
)

// Kind says how a card is finished. Only a feature finishes by merging.
type Kind string

// The kinds of card.
const (
	Feature Kind = "feature"
	Task    Kind = "task"
	Plan    Kind = "plan"
)

// Card is what Drover remembers about an issue, and what it shows of it. It is
// stored as JSON, so fields are added and never renamed.
type Card struct {
	Key
	Kind     Kind      `json:"kind"`
	Title    string    `json:"title"`
	Priority int       `json:"priority"`
	OpenedAt time.Time `json:"opened_at"`

	// Lane is empty for an issue that is not on the board.
	Lane Lane `json:"lane"`
	// Status is worked out afresh by every decision. Surfaces call Shown.
	Status Status `json:"status"`
	// Trouble is a call that GitHub refused for good. It stays until one pass
	// gets all its calls through.
	Trouble string `json:"trouble,omitempty"`

	Approval *Approval `json:"approval,omitempty"`
	// Stuck is a block that outlives its cause: only a person lifts it.
	Stuck *Block `json:"stuck,omitempty"`
	Retry *Retry `json:"retry,omitempty"`
	// Spent counts against the budgets, and only a person resets it.
	Spent Spent `json:"spent,omitzero"`
	// Total is all that the card has ever consumed.
	Total job.Usage `json:"total,omitzero"`

	// Build is the work that was delivered to the card's branch.
	Build *Build `json:"build,omitempty"`
	// Pull is the number of the card's pull request, and Head its newest commit.
	Pull int     `json:"pull,omitempty"`
	Head job.SHA `json:"head,omitempty"`
	// Abandoned is the last pull request that was closed before a fresh approval.
	Abandoned int `json:"abandoned,omitempty"`

	// Alerts counts the times that a person was needed, so each is told once.
	Alerts  int                  `json:"alerts,omitempty"`
	Intents map[IntentKey]Intent `json:"intents,omitempty"`
}

// Status is what a card says about itself.
type Status struct {
	// NextAction says what the card waits for and who can end the wait. Like
	// every text in a Status it is plain, apart from `code spans`.
	NextAction string `json:"next_action"`
	Block      *Block `json:"block,omitempty"`
	// Advice is worth reading and holds nothing up.
	Advice []string `json:"advice,omitempty"`
}

// Shown is the status that every surface gives.
func (c Card) Shown() Status {
	if c.Trouble == "" {
		return c.Status
	}
	return Status{
		NextAction: "Waiting for the operator to put right what GitHub refused. Drover tries again when the issue or the App's permissions change.",
		Block:      &Block{Class: BlockGitHub, Reason: c.Trouble},
	}
}

// Build is a delivered build.
type Build struct {
	Brief   job.Brief `json:"brief"`
	Head    job.SHA   `json:"head"`
	Summary string    `json:"summary,omitempty"`
	Gate    job.Gate  `json:"gate"`
	Coder   string    `json:"coder,omitempty"`
	// Described is set once the pull request's body tells of this build.
	Described bool `json:"described,omitempty"`
}

// Spent is what a card has used of its budgets.
type Spent struct {
	Runs    int `json:"runs,omitempty"`
	Retries int `json:"retries,omitempty"`
}
