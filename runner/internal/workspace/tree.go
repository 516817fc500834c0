package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// Tree is the worktree of one attempt.
type Tree struct {
	workspace *Workspace
	name      string
	log       *slog.Logger
	state     state
}

// state is kept beside the worktree, so that a runner that starts after a crash
// can tell work from litter.
type state struct {
	Assignment job.Assignment `json:"assignment"`
	Base       job.SHA        `json:"base"`
	// Remote is the branch's head on GitHub, empty while there is no branch.
	Remote job.SHA `json:"remote"`
	// Head is the commit that the files stand on.
	Head job.SHA `json:"head"`
	// Editing says that the files may hold work that Head does not.
	Editing bool `json:"editing"`
	// Litter is what differed from Head before the editing began.
	Litter map[string]fingerprint `json:"litter"`
}

// Checkout makes a worktree of the job's branch, or of the fresh base if there
// is no branch yet. The caller must Close it.
func (w *Workspace) Checkout(ctx context.Context, a job.Assignment, credentials Credentials, log *slog.Logger) (*Tree, error) {
	prefix := fmt.Sprintf("issue-%d-job-%d-%s-", a.Order.Brief.Issue, a.Attempt.Job, time.Now().UTC().Format("20060102T150405"))
	dir, err := os.MkdirTemp(filepath.Join(w.dir, jobsDir), prefix)
	if err != nil {
		return nil, err
	}
	t := &Tree{workspace: w, name: filepath.Base(dir), log: log, state: state{Assignment: a}}
	if err := t.fill(ctx, credentials); err != nil {
		t.Close(ctx)
		return nil, err
	}
	return t, nil
}

func (t *Tree) fill(ctx context.Context, credentials Credentials) error {
	if err := t.store(); err != nil {
		return err
	}
	a := t.state.Assignment
	base, remote, err := t.mirror().fetch(ctx, a, t.name, credentials)
	if err != nil {
		return err
	}
	t.state.Base, t.state.Remote, t.state.Head = base, remote, base
	if remote != "" {
		if !slices.Contains(a.Heads, remote) {
			return &job.Failure{Class: job.BranchMoved, Reason: fmt.Sprintf("someone else has pushed %s to %s", remote.Short(), a.Order.Branch)}
		}
		t.state.Head = remote
	}

	if err := newGit(t.path()).do(ctx, "init", "--quiet", "--template=", "--initial-branch="+a.Order.Branch, t.Dir()); err != nil {
		return err
	}
	alternates := filepath.Join(t.Dir(), ".git", "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(filepath.Join(t.mirror().dir, "objects")+"\n"), 0o644); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"config", "--", "user.name", a.Committer.Name},
		{"config", "--", "user.email", a.Committer.Email},
		{"update-ref", "refs/remotes/origin/" + a.Order.Base, string(base)},
		{"reset", "--quiet", "--hard", string(t.state.Head)},
	} {
		if err := newGit(t.Dir()).do(ctx, args...); err != nil {
			return err
		}
	}
	return t.copyIndex()
}

// copyIndex keeps the index's time, by which git knows the entries that are too
// young to be trusted without reading their files.
func (t *Tree) copyIndex() error {
	original := filepath.Join(t.Dir(), ".git", "index")
	info, err := os.Stat(original)
	if err != nil {
		return err
	}
	index, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	if err := os.WriteFile(t.path("index"), index, 0o600); err != nil {
		return err
	}
	return os.Chtimes(t.path("index"), time.Time{}, info.ModTime())
}

// Dir is where the files are.
func (t *Tree) Dir() string { return t.path("tree") }

// Base is the commit of the base branch that was fetched.
func (t *Tree) Base() job.SHA { return t.state.Base }

// Head is the latest commit of the work.
func (t *Tree) Head() job.SHA { return t.state.Head }

// OnGitHub reports whether the job's branch exists there.
func (t *Tree) OnGitHub() bool { return t.state.Remote != "" }

// TopFiles returns the files at the top of a commit, with the content of the
// named ones.
func (t *Tree) TopFiles(ctx context.Context, commit job.SHA, read []string) (map[string][]byte, error) {
	listing, err := t.mirror().git.run(ctx, "ls-tree", "-z", "--name-only", string(commit))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range records(listing) {
		files[name] = nil
		if !slices.Contains(read, name) {
			continue
		}
		out, err := t.mirror().git.reading(string(commit)+":"+name+"\n").run(ctx, "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
		if err != nil {
			return nil, err
		}
		if content, ok := strings.CutPrefix(out, "blob\n"); ok {
			files[name] = []byte(strings.TrimSuffix(content, "\n"))
		}
	}
	return files, nil
}

func (t *Tree) mirror() *mirror { return t.workspace.mirror(t.state.Assignment.Repo.ID) }

func (t *Tree) path(below ...string) string {
	return filepath.Join(t.workspace.dir, jobsDir, t.name, filepath.Join(below...))
}

const stateFile = "state.json"

func (t *Tree) store() error {
	data, err := json.Marshal(t.state)
	if err != nil {
		return err
	}
	if err := os.WriteFile(t.path(stateFile+".new"), data, 0o600); err != nil {
		return err
	}
	return os.Rename(t.path(stateFile+".new"), t.path(stateFile))
}

// load finds no state in a worktree that was hardly begun or partly removed.
func (t *Tree) load() error {
	data, err := os.ReadFile(t.path(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(data, &t.state)
}
