package forge

import (
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// Write is one change to make on GitHub, in the card's repository. Those that
// can be pending are stored as JSON.
type Write interface {
	// Purpose completes the sentence "GitHub refused to …".
	Purpose() string
}

// Writes to an issue and to conversations.
type (
	// Approve sets the ready label for someone whose approval is stored.
	Approve struct{ Label string }
	// AddLabels adds to the issue's labels.
	AddLabels struct{ Names Labels }
	// RemoveLabel takes one label off the issue.
	RemoveLabel struct{ Name string }
	// EditIssue replaces the issue's body.
	EditIssue struct{ Body string }
	// OpenIssue opens another issue, as a sub-issue of Parent if that is set. Its Body starts with a Marker.
	OpenIssue struct {
		Title, Body string
		Labels      Labels
		Parent      IssueID
		Part        PartID
	}
	// CloseIssue closes the issue.
	CloseIssue struct {
		NotPlanned bool `json:"not_planned,omitempty"`
	}
	// PostComment comments on the issue or pull request numbered On.
	PostComment struct {
		On   int    `json:"on"`
		Body string `json:"body"`
	}
	// EditComment replaces the text of one of the App's comments.
	EditComment struct {
		ID   CommentID
		Body string
	}
	// DeleteComment deletes one of the App's comments.
	DeleteComment struct{ ID CommentID }
	// React acknowledges a comment.
	React struct {
		Comment  CommentID `json:"comment"`
		Reaction Reaction  `json:"reaction"`
	}
)

// PartID names an epic, a milestone or a feature of one outline. The plan's own
// issue is the empty one.
type PartID string

// Reaction is GitHub's name of one.
type Reaction string

// The reactions to a command.
const (
	ThumbsUp Reaction = "+1"
	Confused Reaction = "confused"
	// Eyes is for a one-off command. It does not make a comment Acknowledged.
	Eyes Reaction = "eyes"
)

// Writes to a pull request.
type (
	// OpenPull opens it.
	OpenPull struct {
		Title, Body  string
		Branch, Base string
		Draft        bool
	}
	// DescribePull replaces its title, its body or both. An empty one stays as it is.
	DescribePull struct {
		Number      int
		Title, Body string
	}
	// Assign adds a person to its assignees.
	Assign struct {
		Number int   `json:"number"`
		Login  Login `json:"login"`
	}
	// MarkReady ends its being a draft.
	MarkReady struct {
		Pull NodeID `json:"pull"`
	}
	// ClosePull closes it unmerged.
	ClosePull struct {
		Number int `json:"number"`
	}
	// Reply adds to a thread on its diff.
	Reply struct {
		Thread NodeID `json:"thread"`
		Body   string `json:"body"`
	}
	// PostReview submits a review of Commit that neither approves nor requests changes.
	PostReview struct {
		Number   int           `json:"number"`
		Commit   job.SHA       `json:"commit"`
		Body     string        `json:"body"`
		Comments []LineComment `json:"comments,omitempty"`
	}
	// ResolveThread marks a thread on its diff as resolved.
	ResolveThread struct {
		Thread NodeID `json:"thread"`
	}
	// RequestReview asks a person, or a team as org/team.
	RequestReview struct {
		Number   int    `json:"number"`
		Reviewer string `json:"reviewer"`
	}
	// Rerun starts the failed jobs of an Actions workflow run again.
	Rerun struct {
		Run int64 `json:"run"`
	}
	// PostCheck reports a finished check run.
	PostCheck struct {
		Name        string        `json:"name"`
		Commit      job.SHA       `json:"commit"`
		Passed      bool          `json:"passed"`
		Title       string        `json:"title"`
		Summary     string        `json:"summary"`
		Annotations []job.Finding `json:"annotations,omitempty"`
	}
	// UpdateBranch merges the base into it, if its head is still Head.
	UpdateBranch struct {
		Number int
		Head   job.SHA
	}
	// Merge merges it, if its head is still Head and the base still at Base.Head.
	Merge struct {
		Number int
		Head   job.SHA
		Base   Ref
		Method policy.MergeMethod
		// Title and Message are those of the commit that a squash or a merge makes.
		Title, Message string
	}
	// Enqueue puts it in the merge queue, if its head is still Head.
	Enqueue struct {
		Pull NodeID
		Head job.SHA
	}
	// Dequeue takes it out again.
	Dequeue struct{ Pull NodeID }
)

// LineComment is on a line that the diff shows of a file's new version.
type LineComment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Body string `json:"body"`
}

// MaxAnnotations is the most annotations of one of Drover's check runs.
//
//drover:limit proof
const MaxAnnotations = 50

// Writes to refs.
type (
	// PublishCommit puts a staged Commit on Branch, if that is still at From.
	PublishCommit struct {
		Commit, From job.SHA
		Branch       string
		// Sign puts a copy there instead, which GitHub signs.
		Sign bool
		// Onto is set after a rewording. The commits above it then replace From.
		Onto job.SHA
		// Guest says that Branch is someone else's. It then only moves forward, and never if it is a default or protected one.
		Guest bool
	}
	// SetAside renames Branch, if there is one, to a job.StrandedName. That closes its pull request.
	SetAside struct {
		Branch string `json:"branch"`
		As     string `json:"as"`
		// Heir, if it is set, first becomes the base of the pull requests into Branch.
		Heir string `json:"heir,omitempty"`
	}
	// DeleteBranch deletes the branch that was merged at Head.
	DeleteBranch struct {
		Name string  `json:"name"`
		Head job.SHA `json:"head"`
		// Heir is as in SetAside.
		Heir string `json:"heir,omitempty"`
	}
	// DeleteRef deletes a scratch ref, by its full name.
	DeleteRef struct {
		// KeepAs, if it is set, is a job.StrandedName that takes the ref's commit first.
		KeepAs string `json:"keep_as,omitempty"`
		Name   string `json:"name"`
	}
)

func (Approve) Purpose() string         { return "add a label" }
func (AddLabels) Purpose() string       { return "add a label" }
func (RemoveLabel) Purpose() string     { return "remove a label" }
func (EditIssue) Purpose() string       { return "add the draft to the issue" }
func (OpenIssue) Purpose() string       { return "open an issue of the plan" }
func (CloseIssue) Purpose() string      { return "close the issue" }
func (PostComment) Purpose() string     { return "post a comment" }
func (EditComment) Purpose() string     { return "edit the status comment" }
func (DeleteComment) Purpose() string   { return "delete a doubled status comment" }
func (React) Purpose() string           { return "react to a command" }
func (OpenPull) Purpose() string        { return "open the pull request" }
func (DescribePull) Purpose() string    { return "edit the pull request" }
func (a Assign) Purpose() string        { return "assign the pull request to `" + string(a.Login) + "`" }
func (MarkReady) Purpose() string       { return "mark the pull request ready for review" }
func (ClosePull) Purpose() string       { return "close the pull request" }
func (Reply) Purpose() string           { return "reply to a review comment" }
func (PostReview) Purpose() string      { return "post a review" }
func (ResolveThread) Purpose() string   { return "resolve a conversation" }
func (r RequestReview) Purpose() string { return "request a review from `" + r.Reviewer + "`" }
func (Rerun) Purpose() string           { return "rerun the failed jobs" }
func (PostCheck) Purpose() string       { return "report a check" }
func (UpdateBranch) Purpose() string    { return "bring the branch up to date" }
func (Merge) Purpose() string           { return "merge the pull request" }
func (Enqueue) Purpose() string         { return "put the pull request in the merge queue" }
func (Dequeue) Purpose() string         { return "take the pull request out of the merge queue" }
func (PublishCommit) Purpose() string   { return "put the commit on the branch" }
func (SetAside) Purpose() string        { return "set the old branch aside" }
func (DeleteBranch) Purpose() string    { return "delete the branch" }
func (DeleteRef) Purpose() string       { return "delete a scratch ref" }
