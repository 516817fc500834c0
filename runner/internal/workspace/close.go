package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/drover/drover/runner/internal/folder"
)

// Defer has stop called by Quiet, or before the worktree is removed, kept or left.
func (t *Tree) Defer(stop func()) { t.deferred = append(t.deferred, stop) }

// Quiet ends what was left running in the worktree, so that its files hold still.
func (t *Tree) Quiet() {
	for _, stop := range t.deferred {
		stop()
	}
	t.deferred = nil
}

func (t *Tree) vacate() {
	t.Quiet()
	t.DiscardCaches()
	t.removeSiblings()
}

// Remove deletes the worktree, even after ctx has ended.
func (t *Tree) Remove(ctx context.Context) {
	defer t.release()
	t.vacate()
	// The state goes first: half a worktree must not look like deleted files.
	err := os.RemoveAll(t.path(stateFile))
	if err == nil {
		err = errors.Join(t.mirror().deleteRefs(ctx, t.pin("")), folder.Remove(t.path()))
	}
	if err != nil {
		t.log.Warn("could not remove a worktree", "dir", t.path(), "error", err)
	}
}

// KeptDir is where Keep puts the files.
func (t *Tree) KeptDir() string { return filepath.Join(t.workspace.dir, keptDir, t.name, "tree") }

// Keep moves the worktree out of the way of later clean-ups, for a person to
// look at, and returns where its files are. Its pins stay until it is deleted.
func (t *Tree) Keep() string {
	defer t.release()
	t.vacate()
	kept := filepath.Dir(t.KeptDir())
	if err := errors.Join(os.MkdirAll(filepath.Dir(kept), 0o700), os.Rename(t.path(), kept)); err != nil {
		t.log.Warn("could not move a worktree aside", "error", err)
		return t.Dir()
	}
	return t.KeptDir()
}

// Leave lets the worktree be, for the runner's next start.
func (t *Tree) Leave() {
	t.vacate()
	t.release()
}
