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
	"github.com/drover/drover/app/landing"
)

// Key names a card for good: a repository keeps its id when it is renamed.
type Key struct {
	Repo   forge.RepoID `json:"repo"`
	Number int          `json:"number"`
}

// branchPrefix starts the name of every card's branch.
const branchPrefix = "drover/issue-"

// Branch is the one that Drover makes for the card.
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
	// Backlog holds a card that is not approved, or whose issue lacks a part that the policy requires.
	Backlog Lane = "backlog"
	// Ready holds an approved card that waits for a runner, for its turn or for other cards.
	Ready Lane = "ready"
	// InProgress holds a card whose work has begun.
	InProgress Lane = "in_progress"
	// InReview holds a card whose pull request is open, or whose result waits for a person.
	InReview Lane = "in_review"
	// Done holds a card that is merged or otherwise finished. It is final.
	Done Lane = "done"
	// Cancelled holds a card whose issue was closed unfinished, deleted or transferred. Reopening the issue carries on.
	Cancelled Lane = "cancelled"
)

// Card is what Drover remembers about an issue, and what it shows of it. It is
// stored as JSON, so fields are added and never renamed. The embedded structs group
// the fields by concern, and JSON flattens them: no two may share a key.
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
	// Notes tell of rescued work, and of what jobs had to do without.
	Notes []string `json:"notes,omitempty"`
	// Refused are the last hosts that the sandbox kept its jobs from. Each is shown until the policy allows it.
	Refused []job.Host `json:"refused,omitempty"`

	// Pull is the number of the card's pull request.
	Pull int `json:"pull,omitempty"`
	// Abandoned is the last pull request that a person gave up for a new one.
	Abandoned int `json:"abandoned,omitempty"`
	// Adoption is zero unless the card is someone else's pull request.
	Adoption Adoption `json:"adoption,omitzero"`

	Stack Stack `json:"stack,omitzero"`
	landing.State

	Choices
	Consent
	Blocks
	Spending
	Dependencies
	LooseWork
	Screening
	Offerings
	Triggered
	SubIssues
	Inbox
	Talk
	Outbox
}

// clone copies the lists that a decision changes in place. Whatever else a card's
// pointers and slices lead to is replaced, and never changed.
func (c Card) clone() Card {
	c.PendingWrites = slices.Clone(c.PendingWrites)
	c.PendingFixes = slices.Clone(c.PendingFixes)
	c.SeenCommands = slices.Clone(c.SeenCommands)
	c.Scratch = slices.Clone(c.Scratch)
	return c
}

// Consent is who has approved the card, and of which text.
type Consent struct {
	Approval *Approval `json:"approval,omitempty"`
	// NewText is true from when the approved text changes until it has been built. A
	// release that reads the same text differently is no reason to build it again.
	NewText bool `json:"new_text,omitempty"`
	// Revoked is a labelling whose approval was taken back by a command or a drag.
	Revoked   forge.EventID `json:"revoked,omitempty"`
	Inherited Inheritance   `json:"inherited,omitzero"`
	// Draft is the issue's body while no approval stands for that text.
	Draft string `json:"draft,omitempty"`
}

// Spending is what the card's jobs have used.
type Spending struct {
	// Spent counts against the budgets, and only a person resets it.
	Spent Spent `json:"spent,omitzero"`
	// Total is all that the card has ever consumed.
	Total job.Usage `json:"total,omitzero"`
	// Charged is what the last job that ran was charged without a report.
	Charged Charge `json:"charged,omitzero"`
	// Timeouts counts the builds that ran out of time, whoever renewed the budget since.
	Timeouts int `json:"timeouts,omitempty"`
}

// Dependencies are what the card's work builds on.
type Dependencies struct {
	// WaitsFor are the card's sub-issues and blockers.
	WaitsFor []Key `json:"waits_for,omitempty"`
	// BlockerSnapshots are how the blockers that GitHub or the text names stood at the last look.
	BlockerSnapshots []BlockerSnapshot `json:"sightings,omitempty"`
	// Absent are the listed files that the base lacked at the last look.
	Absent []string `json:"absent,omitempty"`
}

// LooseWork is what the card's jobs have pushed, and is not on its branch.
type LooseWork struct {
	Resume *Resume `json:"resume,omitempty"`
	// Staged is a commit that has yet to be put on the branch: it waits for a signature, a person, or a check of the branch.
	Staged *landing.Delivery `json:"unsigned,omitempty"`
	// Scratch are the refs that hold them.
	Scratch []string `json:"scratch,omitempty"`
}

// Offerings are what a card puts before a person, other than a pull request.
type Offerings struct {
	// Agenda says what a chore is to do. It is nil for other kinds.
	Agenda *Agenda `json:"agenda,omitempty"`
	// Deliverable is what a task has yielded.
	Deliverable *Deliverable `json:"deliverable,omitempty"`
	// Planning is a plan's outline.
	Planning *Planning `json:"planning,omitempty"`
	// Announced is set once all of a plan's issues are filed, and made due.
	Announced   bool         `json:"announced,omitempty"`
	Refinement  *Refinement  `json:"refinement,omitempty"`
	FailedDraft *FailedDraft `json:"failed_draft,omitempty"`
	Rejection   *Rejection   `json:"rejection,omitempty"`
	// Offers counts the deliverables, outlines, checkups and diffs that were posted.
	Offers int `json:"offers,omitempty"`
}

// SubIssues are the issues below an epic or a plan.
type SubIssues struct {
	// Children are in GitHub's order.
	Children []Key    `json:"children,omitempty"`
	Progress Progress `json:"progress,omitzero"`
	// Covered are those that an epic had when it was approved.
	Covered []Key    `json:"covered,omitzero"`
	Readied *Readied `json:"readied,omitempty"`
	// ClosesAt is set while an epic with no open sub-issue may yet be given one.
	ClosesAt time.Time `json:"closes_at,omitzero"`
}

// Inbox is what the card has read of GitHub, and heard from people.
type Inbox struct {
	// HistoryMark is how far the issue's history has been read.
	HistoryMark HistoryMark `json:"bookmark,omitzero"`
	Sifted      Sifted      `json:"sifted,omitempty"`
	// SeenCommands are the comments that were read for commands.
	SeenCommands []forge.CommentID `json:"heard,omitempty"`
	// Last orders the commands that are heard late.
	Last         LastWords    `json:"last,omitzero"`
	Conversation Conversation `json:"conversation,omitzero"`
	// Told are the remarks that the last build or round was given.
	Told []job.Mark `json:"told,omitempty"`
}

// Outbox is what the card has written to GitHub, or has yet to.
type Outbox struct {
	// PendingWrites are the one-off writes that GitHub has yet to confirm.
	PendingWrites []PendingWrite `json:"errands,omitempty"`
	// StatusSentAt is when the status comment was posted, until it has been seen.
	StatusSentAt time.Time `json:"status_sent_at,omitzero"`
	// Stamp goes into the status comment, where it shows a restored store what it has missed.
	Stamp Stamp `json:"stamp,omitempty"`
	// Alerted is what the approver was last told of, and Alerts how often they were told.
	Alerted string `json:"alerted,omitempty"`
	Alerts  int    `json:"alerts,omitempty"`
	// Calls are the last causes for which a person was needed.
	Calls []PastCall `json:"calls,omitempty"`
}
