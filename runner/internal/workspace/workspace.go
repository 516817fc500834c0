// Package workspace keeps a runner's mirrors and worktrees.
//
// A worktree is a repository of its own that borrows the objects of a mirror.
// Once a child has run there, its .git is never opened again: files are
// collected with the mirror's git directory and a private index, so no hook,
// filter or setting that a coder leaves behind can run.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// The folders of a workspace.
const (
	mirrorsDir = "mirrors"
	jobsDir    = "jobs"
	// keptDir takes the worktrees whose work could not be made into a commit.
	keptDir = "kept"
)

// Workspace is a runner's folder.
type Workspace struct {
	dir  string
	lock *flock.Flock
	log  *slog.Logger

	mu      sync.Mutex
	mirrors map[int64]*mirror
}

// Open takes dir for this runner alone, and clears what an earlier one left
// there after saving its work.
func Open(ctx context.Context, dir string, log *slog.Logger) (*Workspace, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("a runner needs git: %w", err)
	}
	dir, err := makeFolders(dir)
	if err != nil {
		return nil, fmt.Errorf("make the runner's folder: %w", err)
	}
	w := &Workspace{dir: dir, lock: flock.New(filepath.Join(dir, "lock")), log: log, mirrors: map[int64]*mirror{}}
	if locked, err := w.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another runner is using %s: stop it, or give this one its own --dir", dir)
	}
	if err := w.clearLeftovers(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close lets another runner take the folder.
func (w *Workspace) Close() error { return w.lock.Unlock() }

// makeFolders returns the real path of dir, which is how agents will name it.
func makeFolders(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for _, folder := range []string{mirrorsDir, jobsDir} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(dir)
}

func (w *Workspace) clearLeftovers(ctx context.Context) error {
	if err := w.removeGitLocks(); err != nil {
		return err
	}
	// Only what has a job's name is touched, in case the folder has other uses.
	leftovers, err := fs.Glob(os.DirFS(filepath.Join(w.dir, jobsDir)), "issue-*-job-*")
	for _, name := range leftovers {
		tree := &Tree{workspace: w, name: name, log: w.log}
		if err := tree.load(); err != nil {
			tree.keep(err)
			continue
		}
		tree.Close(ctx)
	}
	return err
}

// removeGitLocks frees what a killed git left locked in the mirrors.
func (w *Workspace) removeGitLocks() error {
	return filepath.WalkDir(filepath.Join(w.dir, mirrorsDir), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "objects":
			return fs.SkipDir
		case strings.HasSuffix(path, ".lock"):
			return os.Remove(path)
		}
		return nil
	})
}
