package forge

import (
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// Issue is an issue as GitHub has it now.
type Issue struct {
	ID          IssueID
	Title, Body string
	Open        bool
	// Completed is true for one that was closed as completed.
	Completed bool
	OpenedAt  time.Time
	Author    Login
	// Ours is true when the App opened it.
	Ours      bool
	Labels    Labels
	Assignees []Login
	// HasBlockers is true if GitHub lists any issue as blocking it.
	HasBlockers bool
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

// EditsSince lists the edits at or after a time.
func (i *Issue) EditsSince(at time.Time) []Act {
	return slices.DeleteFunc(slices.Clone(i.Edits), func(edit Act) bool { return edit.At.Before(at) })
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

// LastLabelling is the latest entry for a label. It is zero if there is none.
func LastLabelling(history []Labelling, label string) Labelling {
	for _, labelling := range slices.Backward(history) {
		if strings.EqualFold(labelling.Label, label) {
			return labelling
		}
	}
	return Labelling{}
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
	// EditedBy is whoever changed it last, at EditedAt, if anyone did.
	EditedBy *Login
	EditedAt time.Time
	At       time.Time
	// Ours is true when the App wrote it.
	Ours bool
}

// Comment is a comment on an issue or in a pull request's conversation.
type Comment struct {
	ID CommentID
	Writing
	// Acknowledged is true when the App has reacted to it for a card.
	Acknowledged bool
	// Member is true when GitHub says that its author owns the repository, collaborates
	// on it or belongs to its organisation. That proves no access.
	Member bool
	// Hidden is true when a maintainer has folded it away, as spam or as outdated.
	Hidden bool
}

// OpenedIssue is an issue that the App has opened.
type OpenedIssue struct {
	Number int     `json:"number,omitempty"`
	ID     IssueID `json:"id,omitempty"`
}

// OwnIssue is an issue of the App's, as GitHub lists it.
type OwnIssue struct {
	OpenedIssue
	Body string
}
