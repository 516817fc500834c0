package work

import (
	"context"
	"fmt"
	"sync"

	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/workspace"
)

// siblings are checked out once for all of a job's coders. No command gets them,
// because a gate's verdict belongs to a commit alone. A submodule is part of that.
type siblings struct {
	// beside is the job's own worktree, which outlasts its others.
	beside *workspace.Tree

	mu      sync.Mutex
	fetched bool
	present []prompt.Sibling
	missing []string
}

// checkOutSiblings returns those that a coder can read, and tells the card of any that failed.
func (j *Job) checkOutSiblings(ctx context.Context) []prompt.Sibling {
	s := j.siblings
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.fetched {
		s.present, s.missing = j.fetchSiblings(ctx)
		s.fetched = ctx.Err() == nil // A candidate that was stopped does not decide for the others.
	}
	if s.fetched {
		j.Note(s.missing...)
	}
	return s.present
}

func (j *Job) fetchSiblings(ctx context.Context) (present []prompt.Sibling, missing []string) {
	for _, sibling := range j.Siblings.Given {
		j.Step("checking out a sibling", "repository", sibling.Name)
		var dir string
		err := j.Host.Service.Retry(ctx, j.Attempt, func() (err error) {
			dir, err = j.siblings.beside.CheckOutSibling(ctx, j.remote(), sibling.Repository)
			return err
		})
		if err != nil {
			j.Log.Warn("could not check out a sibling", "repository", sibling.Name, "error", err)
			missing = append(missing, fmt.Sprintf("The job did without `%s`: it could not be cloned. The log of the runner %s says why.", sibling.Name, j.Host.Name))
			continue
		}
		present = append(present, prompt.Sibling{Name: sibling.Name, Dir: dir})
	}
	return present, missing
}

// noteRefusedSiblings says nothing for a job that would have had no use for them.
func (j *Job) noteRefusedSiblings() {
	if j.Order.Kind.NeedsCoder() || j.hasSubmodules() {
		j.Note(j.Siblings.Refusals...)
	}
}

func (j *Job) hasSubmodules() bool { return j.Base.Blobs[".gitmodules"] != "" }

// MayLackSubmodules reports whether the base may fail for this job and pass for others.
func (j *Job) MayLackSubmodules() bool { return j.Siblings.Withheld && j.hasSubmodules() }
