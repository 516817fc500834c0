package board

// Write is one change to make on GitHub, in the card's repository.
type Write interface {
	// Purpose completes the sentence "GitHub refused to …".
	Purpose() string
}

// The writes.
type (
	// OpenPull opens the card's pull request.
	OpenPull struct {
		Title, Body  string
		Branch, Base string
		Draft        bool
	}
	// DescribePull replaces a pull request's title and body.
	DescribePull struct {
		Number      int
		Title, Body string
	}
	// CloseIssue closes the card's issue as completed.
	CloseIssue struct{}
	// DeleteBranch deletes the card's branch.
	DeleteBranch struct{ Name string }
	// AddLabels adds to the labels of the card's issue.
	AddLabels struct{ Names Labels }
	// RemoveLabel takes one label off the card's issue.
	RemoveLabel struct{ Name string }
	// PostComment comments on the issue or pull request numbered On.
	PostComment struct {
		Key  IntentKey
		On   int
		Body string
	}
	// EditComment replaces the text of one of the App's comments.
	EditComment struct {
		ID   CommentID
		Body string
	}
	// DeleteComment deletes one of the App's comments.
	DeleteComment struct{ ID CommentID }
)

func (OpenPull) Purpose() string      { return "open the pull request" }
func (DescribePull) Purpose() string  { return "edit the pull request" }
func (CloseIssue) Purpose() string    { return "close the issue" }
func (DeleteBranch) Purpose() string  { return "delete the branch" }
func (AddLabels) Purpose() string     { return "add a label" }
func (RemoveLabel) Purpose() string   { return "remove a label" }
func (PostComment) Purpose() string   { return "post a comment" }
func (EditComment) Purpose() string   { return "edit the status comment" }
func (DeleteComment) Purpose() string { return "delete a doubled status comment" }

// MovesCard reports whether a write changes what Decide would say. The writes
// after it are then out of date, and the card is due again.
func MovesCard(write Write) bool {
	_, opens := write.(OpenPull)
	return opens
}
