package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// change is a path where the files may differ from the private index.
type change struct {
	path string
	kind changeKind
}

type changeKind int

const (
	edited changeKind = iota
	added
	deleted
	// nested is a repository inside the worktree, or a submodule that has moved.
	nested
)

// collector is plumbing only: git add, status and diff would run the filters of
// a nested repository.
func (t *Tree) collector() git {
	return newGit(t.Dir()).with("GIT_DIR="+t.mirror().dir, "GIT_WORK_TREE="+t.Dir(), "GIT_INDEX_FILE="+t.path("index"))
}

func (t *Tree) changes(ctx context.Context) ([]change, error) {
	tracked, err := t.collector().run(ctx, "diff-files", "--raw", "-z", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	untracked, err := t.collector().run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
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
	for _, path := range records(untracked) {
		c := change{path: path, kind: added}
		if dir, ok := strings.CutSuffix(path, "/"); ok {
			c = change{path: dir, kind: nested}
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// fingerprint tells whether a path has changed, without storing its content.
type fingerprint string

func (t *Tree) fingerprint(c change) (fingerprint, error) {
	if c.kind == deleted || c.kind == nested {
		return fingerprint(fmt.Sprint("kind ", c.kind)), nil
	}
	path := filepath.Join(t.Dir(), c.path)
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		target, _ := os.Readlink(path) // empty for what is no link either
		return fingerprint(info.Mode().String() + target), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fingerprint(fmt.Sprintf("%s%x", info.Mode(), hash.Sum(nil))), err
}

// BeginEditing marks the start of a coder's work. What setup or a gate has left
// lying about until now is committed only if it changes again.
func (t *Tree) BeginEditing(ctx context.Context) error {
	changes, err := t.changes(ctx)
	if err != nil {
		return err
	}
	t.state.Editing, t.state.Litter = true, map[string]fingerprint{}
	for _, c := range changes {
		if t.state.Litter[c.path], err = t.fingerprint(c); err != nil {
			return err
		}
	}
	return t.store()
}

// Collect takes in what has changed since BeginEditing, and reports whether the
// files then differ from the point where the branch left the base.
func (t *Tree) Collect(ctx context.Context) (differs bool, err error) {
	if err := t.stage(ctx, added, edited, deleted, nested); err != nil {
		return false, err
	}
	return t.differsFromBase(ctx)
}

// CollectEdits is Collect without new files, which for a formatter are caches.
func (t *Tree) CollectEdits(ctx context.Context) (differs bool, err error) {
	if err := t.stage(ctx, edited, deleted); err != nil {
		return false, err
	}
	return t.differsFromBase(ctx)
}

func (t *Tree) stage(ctx context.Context, kinds ...changeKind) error {
	changes, err := t.changes(ctx)
	if err != nil {
		return err
	}
	var remove, add strings.Builder
	for _, c := range changes {
		if !slices.Contains(kinds, c.kind) || t.isLitter(c) {
			continue
		}
		switch c.kind {
		case nested:
			return &job.Failure{Class: job.Unpublishable, Reason: fmt.Sprintf(
				"%q is a git repository of its own, whose commits cannot be pushed with this one; the runner has kept the work", c.path)}
		case deleted:
			remove.WriteString(c.path + "\x00")
		case added, edited:
			add.WriteString(c.path + "\x00")
		}
	}
	if err := t.collector().reading(remove.String()).do(ctx, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	return t.collector().reading(add.String()).do(ctx, "update-index", "--add", "--replace", "-z", "--stdin")
}

func (t *Tree) isLitter(c change) bool {
	was, ok := t.state.Litter[c.path]
	if !ok {
		return false
	}
	is, err := t.fingerprint(c)
	return err == nil && is == was
}

func (t *Tree) differsFromBase(ctx context.Context) (bool, error) {
	fork, err := t.mirror().git.sha(ctx, "merge-base", string(t.state.Base), string(t.state.Head))
	if err != nil {
		return false, err
	}
	_, differs, err := t.collected(ctx, fork)
	return differs, err
}

// collected returns the tree of what was collected, and whether commit has another.
func (t *Tree) collected(ctx context.Context, commit job.SHA) (tree job.SHA, differs bool, err error) {
	if tree, err = t.collector().sha(ctx, "write-tree"); err != nil {
		return "", false, err
	}
	other, err := t.mirror().git.sha(ctx, "rev-parse", string(commit)+"^{tree}")
	return tree, tree != other, err
}

// Commit ends the editing, and makes what was collected one commit on Head,
// unless Head has it already.
func (t *Tree) Commit(ctx context.Context, message string) error {
	tree, differs, err := t.collected(ctx, t.state.Head)
	if err != nil {
		return err
	}
	if differs {
		bot := t.state.Assignment.Committer
		commit, err := t.mirror().git.
			with("GIT_AUTHOR_NAME="+bot.Name, "GIT_AUTHOR_EMAIL="+bot.Email, "GIT_COMMITTER_NAME="+bot.Name, "GIT_COMMITTER_EMAIL="+bot.Email).
			reading(message).sha(ctx, "commit-tree", "-p", string(t.state.Head), string(tree))
		if err != nil {
			return err
		}
		t.state.Head = commit
	}
	t.state.Editing, t.state.Litter = false, nil
	return t.store()
}
