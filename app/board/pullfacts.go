package board

import (
	"slices"
	"time"

	"github.com/drover/drover/app/job"
)

// NodeID is GitHub's GraphQL id of a thing.
type NodeID string

// Pull is a pull request as GitHub has it now.
type Pull struct {
	ID          NodeID
	Number      int
	State       PullState
	Draft       bool
	Head        job.SHA
	Base        string
	ClosedAt    time.Time
	Title, Body string
	// Edited is true when anyone has changed Body since it was opened.
	Edited bool
	// Ours is true when the App opened it.
	Ours bool
	// OpenedBy is its author, or whoever has Reopened it last.
	OpenedBy     Login
	Reopened     bool
	Labels       Labels
	Unlabellings []Labelling
	Comments     []Comment

	// MergedInto is the first parent of Head, if that is a merge commit.
	MergedInto job.SHA

	Conflicts bool
	Merge     MergeState
	Queue     MergeQueue
	// Checks are those on Head.
	Checks Checks

	// Opinions has each person's latest approval or change request, and Remarks
	// the reviews that are neither.
	Opinions, Remarks []Review
	Threads           []Thread
	// NeedsApproval is true when a rule wants one that it does not have.
	NeedsApproval bool
	// Requested are the people and teams whose review has been asked for.
	Requested []string
	// RequestsHidden is true when there are more, whom GitHub does not name.
	RequestsHidden bool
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

// MergeState is GitHub's verdict on a merge.
type MergeState string

// The merge states that stand in the way. Any other allows a merge.
const (
	MergeUnknown MergeState = "UNKNOWN"
	MergeBehind  MergeState = "BEHIND"
	MergeBlocked MergeState = "BLOCKED"
)

// MergeQueue is a pull request's standing in its base's merge queue.
type MergeQueue struct {
	Enabled, Entered bool
	// Ours is true when the App put it there.
	Ours bool
	// Commit is the one that the queue is testing, and Checks are those on it.
	Commit job.SHA
	Checks Checks
}

// Review is a submitted review, without its comments on the diff.
type Review struct {
	ID NodeID
	Writing
	WantsChanges bool
	// Approves is the commit that it approves, if it is an approval.
	Approves job.SHA
}

// Thread is a conversation on the diff.
type Thread struct {
	ID       NodeID
	Resolved bool
	Path     string
	Line     int
	Comments []ThreadComment
}

// ThreadComment is one comment of a Thread.
type ThreadComment struct {
	ID NodeID
	Writing
}

// CheckID is GitHub's id of a check run, a commit status or a workflow run.
type CheckID string

// Check is a check run, a commit status, or a workflow that has no runs to show.
type Check struct {
	ID      CheckID
	Name    string
	State   CheckState
	Summary string
	// CheckRun is zero for what is none, and WorkflowRun for what is not Actions'.
	CheckRun, WorkflowRun int64
	// Trigger is zero for what is not known to be a workflow's.
	Trigger Trigger
	// Ours is true when the App reported it.
	Ours bool
}

// Trigger is a workflow, by the name of its file and its own, and the event that started it.
type Trigger struct{ File, Workflow, Event string }

// CheckState is how a check stands.
type CheckState string

// The states of a check.
const (
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed"
	CheckPending CheckState = "pending"
	// CheckUnapproved waits for a person to let it run.
	CheckUnapproved CheckState = "unapproved"
	// CheckHidden stands for checks that GitHub does not show. Its Name is their path in the query.
	CheckHidden CheckState = "hidden"
)

// Checks are the checks on one commit.
type Checks []Check

// theirs leaves out Drover's own, which are no evidence of CI.
func (c Checks) theirs() Checks { return c.where(func(check Check) bool { return !check.Ours }) }

func (c Checks) in(state CheckState) Checks {
	return c.where(func(check Check) bool { return check.State == state })
}

// worst is empty for no checks.
func (c Checks) worst() CheckState {
	for _, state := range []CheckState{CheckFailed, CheckHidden, CheckUnapproved, CheckPending, CheckPassed} {
		if len(c.in(state)) > 0 {
			return state
		}
	}
	return ""
}

func (c Checks) where(keep func(Check) bool) Checks {
	return slices.DeleteFunc(slices.Clone(c), func(check Check) bool { return !keep(check) })
}

func (c Checks) has(name string) bool {
	return slices.ContainsFunc(c, func(check Check) bool { return check.Name == name })
}

func (c Checks) hasOurs(name string) bool {
	return slices.ContainsFunc(c, func(check Check) bool { return check.Ours && check.Name == name })
}

// String names the checks for a next action.
func (c Checks) String() string {
	var names []string
	for _, check := range c {
		names = append(names, check.Name)
	}
	return quoted(names)
}
