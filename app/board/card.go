// Package board decides what happens to a card. It does no I/O and reads no
// clock: Decide turns a card and the facts about it into the next card and the
// work to do, and Admit says whether a queued job may start.
package board

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Key names a card for good: a repository keeps its id when it is renamed.
type Key struct {
	Repo   forge.RepoID `json:"repo"`
	Number int          `json:"number"`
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

// Card is what Drover remembers about an issue, and what it shows of it. It is
// stored as JSON, so fields are added and never renamed.
type Card struct {
	Key
	Kind     Kind      `json:"kind"`
	Title    string    `json:"title"`
	Priority int       `json:"priority"`
	OpenedAt time.Time `json:"opened_at"`
	// Foundation is true for a card whose dependents wait for its merge in any case.
	Foundation bool `json:"foundation,omitempty"`

	// Lane is empty for an issue that is not on the board.
	Lane Lane `json:"lane"`
	// Completed is true while it is cancelled because someone closed its issue as completed.
	Completed bool `json:"completed,omitempty"`
	// Status is worked out afresh by every decision. Surfaces call Shown.
	Status Status `json:"status"`
	// Update is set while a job is running.
	Update Update `json:"update,omitzero"`
	// WriteError is a call that GitHub refused for good. It stays until one pass
	// gets all its calls through.
	WriteError string `json:"trouble,omitempty"`

	// HistoryMark is how far the issue's history has been read.
	HistoryMark HistoryMark `json:"bookmark,omitzero"`
	Sifted      Sifted      `json:"sifted,omitempty"`
	// Charged is what the last job that ran was charged without a report.
	Charged Charge `json:"charged,omitzero"`

	// Last orders the commands that are heard late, and Stamp tells of a restored store.
	Last  LastWords `json:"last,omitzero"`
	Stamp Stamp     `json:"stamp,omitempty"`

	Approval *Approval `json:"approval,omitempty"`
	// NewText is true from when the approved text changes until it has been built. A
	// release that reads the same text differently is no reason to build it again.
	NewText bool `json:"new_text,omitempty"`
	// Revoked is a labelling whose approval was taken back by a command or a drag.
	Revoked   forge.EventID `json:"revoked,omitempty"`
	Inherited Inheritance   `json:"inherited,omitzero"`
	// StickyBlock is a block that outlives its cause: only a person lifts it.
	StickyBlock *Block `json:"stuck,omitempty"`
	Retry       *Retry `json:"retry,omitempty"`
	// Spent counts against the budgets, and only a person resets it.
	Spent Spent `json:"spent,omitzero"`
	// Total is all that the card has ever consumed.
	Total job.Usage `json:"total,omitzero"`
	// WaitsFor are the card's sub-issues and blockers.
	WaitsFor []Key `json:"waits_for,omitempty"`
	// BlockerSnapshots are how those that GitHub or the text names stood at the last look.
	BlockerSnapshots []BlockerSnapshot `json:"sightings,omitempty"`
	// Draft is the issue's body while no approval stands for that text.
	Draft string `json:"draft,omitempty"`
	// Absent are the listed files that the base lacked at the last look.
	Absent []string `json:"absent,omitempty"`

	// Coder is the one that worked on the card last.
	Coder    string    `json:"coder,omitempty"`
	Resume   *Resume   `json:"resume,omitempty"`
	Unsigned *Delivery `json:"unsigned,omitempty"`
	// Scratch are the refs besides its branch that the card's jobs have pushed.
	Scratch []string `json:"scratch,omitempty"`
	// FailedSetup is of the order whose setup failed last.
	FailedSetup job.Fingerprint `json:"failed_setup,omitempty"`
	// Notes tell of rescued work, and of what jobs had to do without.
	Notes []string `json:"notes,omitempty"`

	// Build is the work that was delivered to the card's branch.
	Build *Build `json:"build,omitempty"`
	// Pull is the number of the card's pull request.
	Pull        int         `json:"pull,omitempty"`
	Description Description `json:"description,omitzero"`
	// Abandoned is the last pull request that a person gave up for a new one.
	Abandoned int      `json:"abandoned,omitempty"`
	Evidence  Evidence `json:"evidence,omitzero"`
	Drafting  Drafting `json:"drafting,omitzero"`
	// Slot is the base branch whose merge slot the card holds.
	Slot string `json:"slot,omitempty"`

	// Timeouts counts the builds that ran out of time, whoever renewed the budget since.
	Timeouts int `json:"timeouts,omitempty"`

	// Agenda is a chore's.
	Agenda *Agenda `json:"agenda,omitempty"`
	// Deliverable is a task's, and Planning a plan's. Offers counts those that were posted.
	Deliverable *Deliverable `json:"deliverable,omitempty"`
	Planning    *Planning    `json:"planning,omitempty"`
	Offers      int          `json:"offers,omitempty"`
	Rejection   *Rejection   `json:"rejection,omitempty"`
	Refinement  *Refinement  `json:"refinement,omitempty"`
	// Announced is set once all of a plan's issues are filed, and made due.
	Announced bool     `json:"announced,omitempty"`
	Readied   *Readied `json:"readied,omitempty"`
	// Children are the sub-issues of an epic or a plan, in GitHub's order.
	Children []Key    `json:"children,omitempty"`
	Progress Progress `json:"progress,omitzero"`
	// Covered are those that an epic had when it was approved.
	Covered []Key `json:"covered,omitzero"`
	// ClosesAt is set while an epic with no open sub-issue may yet be given one.
	ClosesAt time.Time `json:"closes_at,omitzero"`

	// SeenCommands are the comments that were read for commands, and AnsweredComments those that
	// a round has dealt with. Asked are the texts of /drover fix that wait for one.
	SeenCommands     []forge.CommentID `json:"heard,omitempty"`
	AnsweredComments []job.CommentID   `json:"answered,omitempty"`
	PendingFixes     []job.Comment     `json:"asked,omitempty"`

	Conversation Conversation `json:"conversation,omitzero"`
	// Fixes are the latest texts of `/drover fix`, whichever way they came.
	Fixes []job.Remark `json:"fixes,omitempty"`
	// Told are the remarks that the last build or round was given.
	Told []RemarkMark `json:"told,omitempty"`

	// PendingWrites are the one-off writes that GitHub has yet to confirm.
	PendingWrites []PendingWrite `json:"errands,omitempty"`
	// StatusSentAt is when the status comment was posted, until it has been seen.
	StatusSentAt time.Time `json:"status_sent_at,omitzero"`
	// Alerted is what the approver was last told of, and Alerts how often.
	Alerted string `json:"alerted,omitempty"`
	Alerts  int    `json:"alerts,omitempty"`
}

// clone copies what rules change in place. They replace, and never change,
// whatever a card's pointers lead to.
func (c Card) clone() Card {
	c.PendingWrites, c.PendingFixes = slices.Clone(c.PendingWrites), slices.Clone(c.PendingFixes)
	c.SeenCommands, c.AnsweredComments = slices.Clone(c.SeenCommands), slices.Clone(c.AnsweredComments)
	c.Scratch, c.Notes = slices.Clone(c.Scratch), slices.Clone(c.Notes)
	return c
}

// Status is what a card says about itself.
type Status struct {
	// NextAction says what the card waits for and who can end the wait. Like
	// every text in a Status it is plain, apart from `code spans`.
	NextAction string `json:"next_action"`
	Block      *Block `json:"block,omitempty"`
	// Person is true when the next move is a person's, though nothing is wrong.
	Person bool `json:"person,omitempty"`
	// Waiting is true when the card waits for other cards.
	Waiting bool `json:"waiting,omitempty"`
	// Checks is how CI stands on an open pull request's head, if it has reported.
	Checks forge.CheckState `json:"checks,omitempty"`
	// StalledAt is when GitHub began to keep the card waiting without a reason.
	StalledAt time.Time `json:"stalled_at,omitzero"`
	// Advice is worth reading and holds nothing up.
	Advice []string `json:"advice,omitempty"`
}

// Shown is the status that every surface gives.
func (c Card) Shown() Status {
	if c.WriteError == "" {
		return c.Status
	}
	return Status{
		NextAction: "Waiting for the operator to put right what GitHub refused; `drover doctor` may say how. Drover tries again when the issue or the App's permissions change.",
		Block:      &Block{Class: BlockGitHub, Reason: c.WriteError},
	}
}

// Build is the work on a card's branch.
type Build struct {
	Brief   job.Brief         `json:"brief"`
	Head    job.SHA           `json:"head"`
	Summary string            `json:"summary,omitempty"`
	Gate    job.Gate          `json:"gate"`
	Ledger  []job.Disposition `json:"ledger,omitempty"`
	Coder   string            `json:"coder,omitempty"`
	Search  *job.Search       `json:"search,omitempty"`
	// Reading is the criteria that the coder worked to, where Brief has none.
	Reading []string `json:"reading,omitempty"`
	// Title and Message are those of its commit. Footers are what rounds add to a merge's message.
	Title   string   `json:"title,omitempty"`
	Message string   `json:"message,omitempty"`
	Footers []string `json:"footers,omitempty"`
	// Links are those of the repository's template, which Summary may keep.
	Links []string `json:"links,omitempty"`
	// Notes are those of its jobs, and Seconds the card's time when the last delivered.
	Notes   []string `json:"notes,omitempty"`
	Seconds float64  `json:"seconds,omitempty"`
	// Round is the last round's judgement. Head, Gate and Ledger say why a draft is one.
	Round *Judgement `json:"round,omitempty"`
	// Commands is of those that the gate last ran with.
	Commands job.Fingerprint `json:"commands,omitempty"`
	// Adopted is true for work that came with a pull request, not from a job.
	Adopted bool `json:"adopted,omitempty"`
	// Undrafted is true when its pull request was to be a draft, and could not be one.
	Undrafted bool `json:"undrafted,omitempty"`
	// Described is in cards of format 7, and is kept so that they stay whole. Card.Description has replaced it.
	Described bool `json:"described,omitempty"`
	// Requested is set once reviewers have been asked to look at it as it is.
	Requested bool `json:"requested,omitempty"`
	// Findings are those of the last review, for the next to look at again.
	Findings []job.Finding `json:"findings,omitempty"`
}

func (c *Card) changeBuild(change func(*Build)) {
	if c.Build != nil {
		build := *c.Build
		change(&build)
		c.Build = &build
	}
}
