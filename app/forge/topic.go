package forge

import "github.com/drover/drover/app/job"

// Topic is an issue or a pull request, whoever opened it, with its conversation.
type Topic struct {
	Title string
	// Text is its body, and who opened it.
	Text Writing
	// Edits are the changes of body and title, and EditsHidden says that there are more.
	Edits       []Act
	EditsHidden bool
	Comments    []Comment
	// Change is nil for an issue.
	Change *Change
}

// Change is the code that a pull request proposes.
type Change struct {
	Head job.SHA
	// Base is empty once that branch has been deleted.
	Base     string
	FromFork bool
	// MergedOnto is where the base was before the merge, if there has been one.
	MergedOnto job.SHA
}
