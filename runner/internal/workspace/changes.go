package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/runner/internal/sandbox"
)

// change is a path where the files may differ from the private index.
type change struct {
	path string
	kind changeKind
	// inside lists what has changed in a submodule.
	inside string
}

type changeKind int

const (
	edited changeKind = iota
	added
	deleted
	// nested is a repository inside the worktree, or a submodule that has changed.
	nested
)

// collector is for plumbing only: git add, status and diff would run the filters
// of a nested repository. It is confined too, or a running coder could swap a
// folder for a link at the right moment, and have it read the runner's files.
// In an unused worktree it is as safe as the checkout was.
func (t *Tree) collector(index string) git {
	g := newGit(t.Dir()).with("GIT_DIR="+t.mirror().dir, "GIT_WORK_TREE="+t.Dir(), "GIT_INDEX_FILE="+index)
	if box := t.workspace.sandbox; box.Enabled() && !t.unused.Load() {
		g.start = box.Starter(sandbox.View{Program: "git", Write: []string{t.Dir(), t.mirror().dir, t.path(indexDir)}})
	}
	return g
}

func (t *Tree) changes(ctx context.Context, collector git) ([]change, error) {
	var tracked string
	var comparing errgroup.Group
	comparing.Go(func() (err error) {
		tracked, err = collector.run(ctx, "diff-files", "--raw", "-z", "--ignore-submodules=dirty")
		return err
	})
	untracked, err := collector.run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err = cmp.Or(comparing.Wait(), err); err != nil {
		return nil, err
	}
	var changes []change
	for entry := range slices.Chunk(records(tracked), 2) { // ":MODE MODE SHA SHA STATUS", then the path
		c := change{path: entry[1], kind: edited}
		switch newMode := strings.Fields(entry[0])[1]; newMode {
		case "000000":
			c.kind = deleted
		case "160000":
			c.kind = nested
		}
		changes = append(changes, c)
	}
	meant, err := t.indexChanges(ctx, collector)
	if err != nil {
		return nil, err
	}
	for _, path := range records(untracked) {
		dir, isRepository := strings.CutSuffix(path, "/")
		switch {
		case t.isScratch(path):
		case isRepository:
			changes = append(changes, change{path: dir, kind: nested})
		default:
			changes = append(changes, change{path: path, kind: added})
		}
	}
	return t.withSubmoduleChanges(ctx, collector, slices.DeleteFunc(withIndexChanges(changes, meant), isNewExhibit))
}

// withIndexChanges lets the untracking of a file outweigh an edit of it.
func withIndexChanges(changes, meant []change) []change {
	untracked := map[string]bool{}
	for _, c := range meant {
		untracked[c.path] = c.kind == deleted
	}
	return append(slices.DeleteFunc(changes, func(c change) bool { return untracked[c.path] }), meant...)
}

// fingerprint tells whether a path has changed, without storing its content.
type fingerprint string

func (t *Tree) fingerprint(c change) fingerprint {
	if c.kind == deleted || c.kind == nested {
		return fingerprint(fmt.Sprintf("kind %d %x", c.kind, sha256.Sum256([]byte(c.inside))))
	}
	if target, err := os.Readlink(filepath.Join(t.Dir(), c.path)); err == nil {
		return fingerprint("link " + target)
	}
	hash := sha256.New()
	info, err := t.copyFile(hash, c.path)
	if err != nil {
		return "unreadable"
	}
	return fingerprint(fmt.Sprintf("%s %x", info.Mode(), hash.Sum(nil)))
}

// copyFile reads a regular file, and nothing that a link or a FIFO would make of it.
func (t *Tree) copyFile(to io.Writer, path string) (os.FileInfo, error) {
	root, err := os.OpenRoot(t.Dir())
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return info, err
	}
	_, err = io.CopyN(to, file, info.Size())
	return info, err
}

func (t *Tree) isLitter(c change) bool {
	was, ok := t.state.Litter[c.path]
	return ok && t.fingerprint(c) == was
}
