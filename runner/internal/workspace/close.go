package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Remove deletes the worktree, even after ctx has ended.
func (t *Tree) Remove(ctx context.Context) {
	defer t.release()
	// The state goes first: half a worktree must not look like deleted files.
	err := os.RemoveAll(t.path(stateFile))
	if err == nil {
		err = errors.Join(t.mirror().deleteRefs(ctx, t.pin("")), removeAll(t.path()))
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
	kept := filepath.Dir(t.KeptDir())
	if err := errors.Join(os.MkdirAll(filepath.Dir(kept), 0o700), os.Rename(t.path(), kept)); err != nil {
		t.log.Warn("could not move a worktree aside", "error", err)
		return t.Dir()
	}
	return t.KeptDir()
}

// Leave lets the worktree be, for the runner's next start.
func (t *Tree) Leave() { t.release() }

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(dir)
}
