package job

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// Thread is what trusted people have said on an issue and in its pull request's
// conversation. It is not part of the Brief, because a new comment voids no work.
type Thread struct {
	// Remarks come oldest first.
	Remarks []Remark `json:"remarks,omitempty"`
	// Omitted counts the earlier ones for which there was no room.
	Omitted int `json:"omitted,omitempty"`
}

// Remark is the visible text of one comment without its commands, or what was said to the coder or by it.
type Remark struct {
	ID     CommentID `json:"id"`
	Author string    `json:"author"`
	At     time.Time `json:"at,omitzero"`
	Body   string    `json:"body"`
	// Kind is empty for a comment.
	Kind RemarkKind `json:"kind,omitempty"`
	// Cut says that Body is only the start of a longer text.
	Cut bool `json:"cut,omitempty"`
	// Late says that the work on the branch was done without it.
	Late bool `json:"late,omitempty"`
}

// RemarkKind tells the remarks that are no plain comments.
type RemarkKind string

// The kinds of remark.
const (
	// NoteRemark is the text of a person's command, whichever way that came.
	NoteRemark RemarkKind = "note"
	// QuestionRemark is a coder's. The remarks after it are the answer.
	QuestionRemark RemarkKind = "question"
)

// Mark stands for a remark or a comment as it was worded, so an edit makes a new one.
type Mark string

// Mark is the remark's.
func (r Remark) Mark() Mark {
	return Mark(fmt.Sprintf("%s-%.4x", r.ID, sha256.Sum256([]byte(r.Body))))
}

// Mark is the same as that of a remark with the comment's id and words.
func (c Comment) Mark() Mark { return Remark{ID: c.ID, Body: c.Body}.Mark() }

// WholeIssue stands in for the requirements of an issue that lists none, where
// a verdict has to name one.
func WholeIssue() Requirement {
	return Requirement{ID: "r1", Text: "The work does all that the issue and its thread ask for."}
}

// Limits on Result.Reading, and on Result.Assumptions.
const (
	MaxReading   = 20
	MaxCriterion = 500
)
