package forge

import "github.com/drover/drover/app/job"

// WriteResult is what GitHub answered to a write.
type WriteResult struct {
	// Pull is the number of a pull request that was opened.
	Pull int
	// Undrafted is true when that was to be a draft, and the repository has none.
	Undrafted bool
	// Commit is the one that was signed, or set aside. It is empty when the branch
	// had moved on, or was not there.
	Commit job.SHA
	// Issue is the one that was opened.
	Issue OpenedIssue
}
