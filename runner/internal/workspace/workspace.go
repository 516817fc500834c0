// Package workspace keeps a runner's mirrors and worktrees.
//
// A worktree is a clone of a mirror, whose objects it borrows. Once a child has
// run there, its .git is not trusted: files are collected with the mirror's git
// directory and a private index, so no hook, filter or setting that a coder
// leaves behind can run. The coder's own commits are copied out as plain data.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
)

// The folders of a workspace.
const (
	mirrorsDir = "mirrors"
	jobsDir    = "jobs"
	cachesDir  = "caches"
	// installsDir is emptied at each start, since nothing in it is safe from a power cut.
	installsDir = "installs"
	// keptDir takes the worktrees whose work could not be made into a commit.
	keptDir = "kept"
	// leftOutDir takes the files that coders made and git ignores, for a while.
	leftOutDir = "left-out"
)

// Workspace is a runner's folder.
type Workspace struct {
	dir     string
	lock    *flock.Flock
	sandbox *sandbox.Sandbox
	secrets *secret.Set
	log     *slog.Logger

	warnOfCopies sync.Once

	mu      sync.Mutex
	mirrors map[string]*mirror
}

// Open takes dir for this runner alone. No commit with one of the secrets is
// ever pushed from it.
func Open(dir string, box *sandbox.Sandbox, secrets *secret.Set, log *slog.Logger) (*Workspace, error) {
	dir, err := makeFolders(dir)
	if err != nil {
		return nil, fmt.Errorf("make the runner's folder: %w", err)
	}
	w := &Workspace{dir: dir, lock: flock.New(filepath.Join(dir, "lock")), sandbox: box, secrets: secrets, log: log, mirrors: map[string]*mirror{}}
	if locked, err := w.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another runner is using %s: stop it, or give this one its own --dir", dir)
	}
	if err := errors.Join(removeLocks(filepath.Join(dir, mirrorsDir)), removeInstalls(dir)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close lets another runner take the folder.
func (w *Workspace) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.mirrors {
		m.installs.Close()
	}
	return w.lock.Unlock()
}

// makeFolders returns the real path of dir, which is how agents will name it.
func makeFolders(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for _, folder := range []string{mirrorsDir, jobsDir, cachesDir} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(dir)
}

// Leftovers returns the worktrees of the runner's last run, for the caller to
// account for. One that cannot be understood is moved aside.
func (w *Workspace) Leftovers(logOf func(job.Assignment) *slog.Logger) ([]*Tree, error) {
	// Only what has a job's name is touched, in case the folder has other uses.
	names, err := fs.Glob(os.DirFS(filepath.Join(w.dir, jobsDir)), "issue-*-job-*")
	var trees []*Tree
	for _, name := range names {
		t := &Tree{workspace: w, name: name}
		problem := t.load()
		t.log, t.release = logOf(t.state.Assignment), t.mirror().use()
		if problem != nil {
			t.log.Warn("moved aside a worktree whose state cannot be read", "dir", t.Keep(), "error", problem)
			continue
		}
		trees = append(trees, t)
	}
	return trees, err
}

// removeLocks frees what a killed git left locked at or below root.
func removeLocks(root string) error {
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case strings.HasSuffix(path, ".git/objects"):
			return fs.SkipDir
		case strings.HasSuffix(path, ".lock"):
			return os.Remove(path)
		}
		return nil
	})
}
