package bare

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrConflict is a merge that git cannot make by itself.
var ErrConflict = errors.New("merge conflict")

// WriteBlob stores a file's content.
func (r *Repo) WriteBlob(content string) (string, error) {
	return r.run(nil, content, "hash-object", "-w", "--stdin")
}

// WriteTree stores base with entries changed. An entry without SHA is removed.
func (r *Repo) WriteTree(base string, entries []Entry) (string, error) {
	index := filepath.Join(r.Dir, "scratch-index")
	defer func() { _ = os.Remove(index) }()
	env := []string{"GIT_INDEX_FILE=" + index}
	if _, err := r.run(env, "", "read-tree", cmp.Or(base, "--empty")); err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, e := range entries {
		switch {
		case e.SHA == "":
			fmt.Fprintf(&lines, "0 %040d\t%s\x00", 0, e.Path)
		case e.Type == "tree":
			for _, inner := range r.Entries(e.SHA, true) {
				if inner.Type != "tree" {
					fmt.Fprintf(&lines, "%s %s\t%s/%s\x00", inner.Mode, inner.SHA, e.Path, inner.Path)
				}
			}
		default:
			fmt.Fprintf(&lines, "%s %s\t%s\x00", e.Mode, e.SHA, e.Path)
		}
	}
	if _, err := r.run(env, lines.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return r.run(env, "", "write-tree")
}

// Identity is the environment in which git commits as these two.
func Identity(author, committer Signature) []string {
	var env []string
	for role, s := range map[string]Signature{"GIT_AUTHOR": author, "GIT_COMMITTER": committer} {
		env = append(env, role+"_NAME="+s.Name, role+"_EMAIL="+s.Email, fmt.Sprintf("%s_DATE=@%d +0000", role, s.Date.Unix()))
	}
	return env
}

// WriteCommit stores c, whose SHA is ignored.
func (r *Repo) WriteCommit(c Commit) (string, error) {
	args := []string{"commit-tree", c.Tree}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	return r.run(Identity(c.Author, c.Committer), c.Message, args...)
}

// Merge returns the tree of two commits merged, or ErrConflict.
func (r *Repo) Merge(ours, theirs string) (string, error) {
	key := "merge " + ours + theirs
	tree, known := r.answers[key]
	if !known {
		out, err := r.run(nil, "", "merge-tree", "--write-tree", "--no-messages", ours, theirs)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && (exit.ExitCode() == 1 || r.MergeBase(ours, theirs) == "") {
			out = ""
		} else if err != nil {
			return "", fmt.Errorf("merging takes git 2.38 or later: %w", err)
		}
		tree, r.answers[key] = out, out
	}
	if tree == "" {
		return "", ErrConflict
	}
	return tree, nil
}

// Rebase replays on base the commits that head has and neither base nor others do, and returns the last.
func (r *Repo) Rebase(base, head string, committer Signature, others ...string) (string, error) {
	for _, c := range r.Log(head, append(others, base)...) {
		if len(c.Parents) != 1 {
			continue
		}
		// A stand-in for base on c's own parent makes that parent the merge base.
		standIn, err := r.WriteCommit(Commit{Tree: r.Commit(base).Tree, Parents: c.Parents, Author: committer, Committer: committer})
		if err != nil {
			return "", err
		}
		if c.Tree, err = r.Merge(standIn, c.SHA); err != nil {
			return "", err
		}
		c.Parents, c.Committer = []string{base}, committer
		if base, err = r.WriteCommit(c); err != nil {
			return "", err
		}
	}
	return base, nil
}
