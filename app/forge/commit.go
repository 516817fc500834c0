package forge

import (
	"time"

	"github.com/drover/drover/app/job"
)

// Commit is one commit of a branch, with the checks on it.
type Commit struct {
	SHA job.SHA
	// Parent is the first, which was the branch's head before it. It is empty for a root.
	Parent  job.SHA
	Subject string
	// At is by the committer's clock.
	At     time.Time
	Checks Checks
}

// Branch is a branch with its newest commit. That is zero if there is no such branch.
type Branch struct {
	Name string
	Head Commit
}
