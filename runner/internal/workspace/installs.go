package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/folder"
	"github.com/drover/drover/runner/internal/install"
)

// Installs are those of the worktree's repository.
func (t *Tree) Installs() *install.Store { return t.mirror().installs }

// Place is the worktree as a place for an install.
func (t *Tree) Place() install.Worktree { return install.Worktree{Dir: t.Dir(), Name: t.name} }

// CheckedOut names the files that Checkout writes.
func (t *Tree) CheckedOut() job.SHA {
	if t.hasUnsettledMerge() {
		return t.state.Reproducible
	}
	return t.state.Head
}

// Untracked lists what has been added since Checkout, ignored or not. A new folder stands for its files.
func (t *Tree) Untracked(ctx context.Context) ([]string, error) {
	out, err := t.collector(t.index()).run(ctx, "ls-files", "-z", "--others", "--directory")
	paths := records(out)
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(path, "/")
	}
	return paths, err
}

// removeInstalls touches only what has an install's name, in case the folder has other uses.
func removeInstalls(dir string) error {
	names, err := fs.Glob(os.DirFS(dir), installsDir+"/[0-9]*/"+strings.Repeat("[0-9a-f]", 2*sha256.Size))
	for _, name := range names {
		err = errors.Join(err, folder.Remove(filepath.Join(dir, name)))
	}
	return err
}
