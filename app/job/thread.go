package job

import "time"

// Thread is what trusted people have said on an issue and in its pull request's
// conversation. It is not part of the Brief, because a new comment voids no work.
type Thread struct {
	// Remarks come oldest first.
	Remarks []Remark `json:"remarks,omitempty"`
	// Omitted counts the earlier ones for which there was no room.
	Omitted int `json:"omitted,omitempty"`
}

// Remark is the visible text of one comment without its commands, or the text of a fix that has had its round.
type Remark struct {
	ID     CommentID `json:"id"`
	Author string    `json:"author"`
	At     time.Time `json:"at,omitzero"`
	Body   string    `json:"body"`
	// Cut says that Body is only the start of a longer text.
	Cut bool `json:"cut,omitempty"`
	// Late says that the work on the branch was done without it.
	Late bool `json:"late,omitempty"`
}

// WholeIssue stands in for the requirements of an issue that lists none, where
// a verdict has to name one.
func WholeIssue() Requirement {
	return Requirement{ID: "r1", Text: "The work does all that the issue and its thread ask for."}
}

// Limits on Result.Reading.
const (
	MaxReading   = 20
	MaxCriterion = 500
)
