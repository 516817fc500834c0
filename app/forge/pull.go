package forge

import (
	"slices"
	"time"

	"github.com/drover/drover/app/job"
)

// Pull is a pull request as GitHub has it now.
type Pull struct {
	ID          NodeID
	Number      int
	State       PullState
	Draft       bool
	Head        job.SHA
	Base        string
	OpenedAt    time.Time
	ClosedAt    time.Time
	Title, Body string
	// Edited is true when anyone has changed Body since it was opened.
	Edited bool
	// Ours is true when the App opened it.
	Ours bool
	// OpenedBy is its author, or whoever has Reopened it last.
	OpenedBy     Login
	Reopened     bool
	ReopenedAt   time.Time
	Labels       Labels
	Unlabellings []Labelling
	Comments     []Comment

	// Orphaned is true when GitHub has closed it because its base was deleted.
	Orphaned bool
	// FromFork and HeadRepo say where its branch is. They are read only for an adopted
	// one. HeadRepo is empty once a fork is deleted.
	FromFork bool
	HeadRepo RepoName
	// MergedInto is the first parent of Head, if that is a merge commit.
	MergedInto job.SHA
	// MergedAs is the commit at which its merge has left the base.
	MergedAs job.SHA

	Conflicts bool
	Merge     MergeState
	Queue     MergeQueue
	// Checks are those on Head.
	Checks Checks

	// Opinions has each person's latest approval or change request. Remarks are the
	// other reviews, less the change requests that have been taken back.
	Opinions, Remarks []Review
	Threads           []Thread
	// NeedsApproval is true when a rule wants one that it does not have.
	NeedsApproval bool
	// Requested are the people and teams whose review has been asked for.
	Requested []string
	// RequestedBots are the bots whose review has been asked for.
	RequestedBots []Login
	// RequestsHidden is true when there are more, whom GitHub does not name.
	RequestsHidden bool
}

// Is reports whether there is a pull request, and it is in this state.
func (p *Pull) Is(state PullState) bool { return p != nil && p.State == state }

// PullState is where a pull request stands.
type PullState string

// The states of a pull request.
const (
	PullOpen   PullState = "OPEN"
	PullClosed PullState = "CLOSED"
	PullMerged PullState = "MERGED"
)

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
	// StartLine and Line are the first and the last line that it is about. Both
	// are zero for a thread on a whole file.
	StartLine, Line int
	// Outdated is true once those lines have changed. They are then counted as they were.
	Outdated bool
	// OnBase is true when they are counted in the base's version of the file.
	OnBase bool
	// Hunk is the diff as it was when the thread began, from a hunk's header to Line.
	Hunk     string
	Comments []ThreadComment
}

// ThreadComment is one comment of a Thread.
type ThreadComment struct {
	ID NodeID
	Writing
}

// ChangedFiles are the paths that a pull request touches, old names too.
type ChangedFiles struct {
	Paths []string
	// Incomplete is true when there are more than GitHub lists.
	Incomplete bool
}

// BranchRules are what GitHub enforces on the base and on the pull request's branch.
type BranchRules struct {
	RequiredChecks []string
	SignedCommits  bool
	// Restricted is true when only some may update the base.
	Restricted bool
	// ResolvedThreads is true when nothing is merged while a thread is open.
	ResolvedThreads bool
}

// And gives the rules that apply when both do.
func (r BranchRules) And(other BranchRules) BranchRules {
	return BranchRules{
		RequiredChecks:  slices.Concat(r.RequiredChecks, other.RequiredChecks),
		SignedCommits:   r.SignedCommits || other.SignedCommits,
		Restricted:      r.Restricted || other.Restricted,
		ResolvedThreads: r.ResolvedThreads || other.ResolvedThreads,
	}
}
