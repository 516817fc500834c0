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
	// ReadAt is when the reading began: GitHub's answers may be that old.
	ReadAt time.Time
	// Skew is how far GitHub's clock is ahead of the service's.
	Skew time.Duration
	// Issue is nil when the repository is not Active or the issue is gone.
	Issue *Issue
	// Pull is the pull request from the card's branch: a merged one if there is
	// one, else the open one, else the newest.
	Pull *Pull
	// Base is the branch that work is merged into, and Branch the card's own.
	Base, Branch Ref
	// Protection is the base's classic branch protection. Its rulesets are a question.
	Protection BranchRules
	// Template is the pull request template that GitHub offers, which may be the
	// account's default. It is read only while the card has no pull request.
	Template string
	// Console is where browsers reach the service, if that is known.
	Console string
	// PolicyProblems are set when the policy in hand is the last valid one.
	PolicyProblems []string

	// Job is the card's open job.
	Job *Job
	// Requests have not been dealt with yet, and come oldest first.
	Requests []Request
	// Slots says which other card holds each base's merge slot.
	Slots map[string]int

	Answers
}

// Ref is a branch. Head is empty when it does not exist.
type Ref struct {
	Name string
	Head job.SHA
}

// Issue is an issue as GitHub has it now.
type Issue struct {
	ID          IssueID
	Title, Body string
	Open        bool
	// Completed is true for one that was closed as completed.
	Completed bool
	OpenedAt  time.Time
	Labels    Labels
	Assignees []Login
	// People has the names and addresses of those who may have approved it.
	People map[Login]job.Identity
	// Labellings are the recent times that a label was put on, oldest first.
	Labellings []Labelling
	// Unlabellings are the recent times that one was taken off.
	Unlabellings []Labelling
	// Edits are the changes of body and title.
	Edits []Act
	// UnlistedEditsBefore is zero when Edits is complete. Otherwise there may be
	// more of them, up to this time.
	UnlistedEditsBefore time.Time
	Comments            []Comment
}

// IssueID is GitHub's id of an issue, which is not its number.
type IssueID int64

// Labels are the names of an issue's labels.
type Labels []string

// Has ignores letter case, as GitHub does.
func (l Labels) Has(name string) bool {
	return slices.ContainsFunc(l, func(label string) bool { return strings.EqualFold(label, name) })
}

// Labelling is one entry of GitHub's history: someone put a label on, or took one off.
type Labelling struct {
	Event EventID
	Label string
	By    Login
	At    time.Time
	// Ours is true when the App did.
	Ours bool
}

// EventID is GitHub's id of an entry in an issue's history.
type EventID string

// Act is something that GitHub's history says was done.
type Act struct {
	By Login
	At time.Time
	// Ours is true when the App did it.
	Ours bool
}

// CommentID is GitHub's id of a comment.
type CommentID int64

// Writing is a text on GitHub, and who is behind it.
type Writing struct {
	Body string
	By   Login
	// EditedBy is whoever changed it last, if anyone did.
	EditedBy *Login
	At       time.Time
	// Ours is true when the App wrote it.
	Ours bool
}

// Comment is a comment on an issue or in a pull request's conversation.
type Comment struct {
	ID CommentID
	Writing
	// Acknowledged is true when the App has reacted to it.
	Acknowledged bool
	// Member is true when GitHub says that its author owns the repository, collaborates
	// on it or belongs to its organisation. That proves no access.
	Member bool
	// Hidden is true when a maintainer has folded it away, as spam or as outdated.
	Hidden bool
}
