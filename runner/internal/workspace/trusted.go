package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/folder"
)

// TrustedCommit returns the newest commit that the base has stood on, and that the
// work includes. In a stack, whose bases are coders' branches, it is one of the trunk's.
func (t *Tree) TrustedCommit(ctx context.Context) (job.SHA, error) {
	s := &t.state
	base := s.Base
	switch order := s.Assignment.Order; {
	case strings.HasPrefix(order.Trunk(), "drover/"):
		return "", nil
	case order.Kind.IsOneOff() && order.OtherBase: // The pull request's author has chosen it.
		return "", nil
	case order.IsStacked():
		var err error
		base, err = t.mirror().git.sha(ctx, "rev-parse", branchRef(order.Trunk()))
		if err != nil {
			return "", err
		}
	case s.Head == base || len(s.Parents) > 1:
		return base, nil
	}
	// A merge base will not do: it can be an unfinished commit of a branch that was merged.
	newer, err := t.mirror().git.run(ctx, "rev-list", "--first-parent", "--parents", string(base), "^"+string(s.Head))
	if err != nil || newer == "" {
		return base, err
	}
	lines := strings.Split(strings.TrimSpace(newer), "\n")
	if oldest := strings.Fields(lines[len(lines)-1]); len(oldest) > 1 {
		return job.SHA(oldest[1]), nil
	}
	return "", nil
}

// HasOnly reports whether the worktree has the files of a commit, and no work.
func (t *Tree) HasOnly(commit job.SHA) bool {
	return t.state.Head == commit && len(t.state.Parents) == 1 && !t.state.Edited
}

// Rewind is Checkout of another commit, for a setup to run there before Advance.
func (t *Tree) Rewind(ctx context.Context, remote Remote, commit job.SHA) error {
	if err := t.cloneAfresh(ctx); err != nil {
		return err
	}
	if err := t.switchTo(ctx, commit); err != nil {
		return err
	}
	_, err := t.completeCheckout(ctx, remote)
	return err
}

// Advance puts the work's files back after Rewind, and keeps what setup has
// installed among them. It starts from a new .git, because a setting that setup
// left in the old one could run a script of the work's outside the sandbox.
func (t *Tree) Advance(ctx context.Context, remote Remote) error {
	gitDir := filepath.Join(t.Dir(), ".git")
	clone := t.path("clone")
	problems := []error{folder.Remove(gitDir), folder.Remove(clone)}
	for _, path := range t.state.Submodules {
		problems = append(problems, folder.Remove(filepath.Join(t.Dir(), path)))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if err := t.clone(ctx, clone); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(clone, ".git"), gitDir); err != nil {
		return err
	}
	// By the index git knows the files that the work has deleted.
	if err := copyIndex(t.index(), filepath.Join(gitDir, "index")); err != nil {
		return err
	}
	_, err := t.switchToWork(ctx, remote)
	return err
}
