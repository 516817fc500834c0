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
	Open bool
	Head job.SHA
	// Branch is in HeadRepo, which is empty once a fork is deleted.
	Branch   string
	HeadRepo RepoName
	FromFork bool
	// Base is zero once that branch has been deleted. Protection is its classic one.
	Base       Ref
	Protection BranchRules
	// DefaultBranch is the repository's.
	DefaultBranch string
	Labels        Labels
	Labellings    []Labelling
	// Reviews are the texts of the latest ones.
	Reviews []Writing
	// Threads are the latest that are not resolved, each with its first comments.
	Threads []Thread
	// CarriedTo is the App's open pull request that has taken this one's work over, or zero.
	CarriedTo int
	// MergedOnto is where the base was before the merge, if there has been one.
	MergedOnto job.SHA
}
