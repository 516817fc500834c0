package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Close removes the worktree, even after ctx has ended. Work that is not on
// GitHub is first saved under a ref in the mirror; if that fails, the worktree
// is kept. The log says where to find either.
func (t *Tree) Close(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	if err := t.save(ctx); err != nil {
		t.keep(err)
		return
	}
	// The state goes first: half a worktree must not look like deleted files.
	if err := errors.Join(os.RemoveAll(t.path(stateFile)), t.mirror().unpin(ctx, t.name), removeAll(t.path())); err != nil {
		t.log.Warn("could not remove a worktree", "dir", t.path(), "error", err)
	}
}

func (t *Tree) save(ctx context.Context) error {
	if t.state.Editing {
		if err := os.RemoveAll(t.path("index.lock")); err != nil { // left by a killed git
			return err
		}
		if _, err := t.Collect(ctx); err != nil {
			return err
		}
		if err := t.Commit(ctx, fmt.Sprintf("Unfinished work on issue %d\n", t.state.Assignment.Order.Brief.Issue)); err != nil {
			return err
		}
	}
	if t.state.Head == t.state.Remote || t.state.Head == t.state.Base {
		return nil
	}
	ref := savedRefs + t.name
	if err := t.mirror().git.do(ctx, "update-ref", ref, string(t.state.Head)); err != nil {
		return err
	}
	t.log.Warn("saved work that was not pushed", "mirror", t.mirror().dir, "ref", ref)
	return nil
}

// keep moves the worktree out of the way of later clean-ups. Its pins stay.
func (t *Tree) keep(why error) {
	kept := filepath.Join(t.workspace.dir, keptDir, t.name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(kept), 0o700), os.Rename(t.path(), kept)); err != nil {
		kept, why = t.path(), errors.Join(why, err)
	}
	t.log.Warn("kept a worktree whose work could not be saved as a commit", "dir", kept, "error", why)
}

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
