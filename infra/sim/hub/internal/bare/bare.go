// Package bare reads and writes a bare repository with the git program.
package bare

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Repo is not safe for concurrent use. It remembers its refs: call Reload after
// anything else has changed them.
type Repo struct {
	Dir     string
	refs    map[string]string
	answers map[string]string
}

// Env keeps the machine's git settings away.
func Env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	}
}

// Git runs git in dir and returns its output, also when it fails.
func Git(dir string, env []string, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "git", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, append(Env(), env...), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), err
}

// As on GitHub, clients may fetch any commit but cannot write pull requests' refs.
const config = `[core]
	repositoryformatversion = 0
	bare = true
	fsync = none
[http]
	receivepack = true
[receive]
	autogc = false
	hideRefs = refs/pull/
[uploadpack]
	allowAnySHA1InWant = true
	allowFilter = true
[gc]
	auto = 0
[maintenance]
	auto = false
`

// Init makes an empty repository in dir, which exists.
func Init(dir, branch string) (*Repo, error) {
	if _, err := Git(dir, nil, "", "init", "--bare", "--template=", "--initial-branch="+branch); err != nil {
		return nil, err
	}
	r := &Repo{Dir: dir, refs: map[string]string{}, answers: map[string]string{}}
	return r, os.WriteFile(dir+"/config", []byte(config), 0o600)
}

// CurrentBranch names the branch checked out at path, if there is one.
func CurrentBranch(path string) string {
	out, _ := Git(path, nil, "", "branch", "--show-current")
	return strings.TrimSpace(out)
}

// Import copies the HEAD of a local repository to ref, with the tags of its history.
func (r *Repo) Import(path, ref string) error {
	if _, err := r.run(nil, "", "fetch", "--update-shallow", "--", path, "HEAD:"+ref); err != nil {
		return err
	}
	return r.Reload()
}

// Borrow copies a commit of another repository, with its history, and makes no ref for it.
func (r *Repo) Borrow(from *Repo, commit string) error {
	dir, err := filepath.Abs(from.Dir)
	if err != nil || r.Peel(commit, "commit") != "" {
		return err
	}
	_, err = r.run(nil, "", "fetch", "--no-tags", "--no-write-fetch-head", "--", dir, commit)
	return err
}

func (r *Repo) run(env []string, stdin string, args ...string) (string, error) {
	out, err := Git(r.Dir, append(env, "GIT_DIR=."), stdin, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// ask is for questions about objects named by id, whose answers never change.
// Git's refusal, as for an object that is not there, is the empty answer.
func (r *Repo) ask(args ...string) string {
	key := strings.Join(args, "\x00")
	out, known := r.answers[key]
	if !known {
		var err error
		if out, err = Git(r.Dir, []string{"GIT_DIR=."}, "", args...); err != nil {
			return ""
		}
		r.answers[key] = out
	}
	return out
}

// Reload reads the refs again.
func (r *Repo) Reload() error {
	out, err := r.run(nil, "", "for-each-ref", "--format=%(refname) %(objectname)")
	if err != nil {
		return err
	}
	clear(r.refs)
	for line := range strings.Lines(out) {
		name, sha, _ := strings.Cut(strings.TrimSpace(line), " ")
		r.refs[name] = sha
	}
	return nil
}

// Ref returns what a full ref name points to, or "".
func (r *Repo) Ref(name string) string { return r.refs[name] }

// Refs lists the full names that start with prefix, in order.
func (r *Repo) Refs(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.refs)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

// SetRef points a ref at sha, or deletes it if sha is empty.
func (r *Repo) SetRef(name, sha string) error {
	if sha == "" {
		_, err := r.run(nil, "", "update-ref", "-d", "--", name)
		delete(r.refs, name)
		return err
	}
	if _, err := r.run(nil, "", "update-ref", "--", name, sha); err != nil {
		return err
	}
	r.refs[name] = sha
	return nil
}

var objectID = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// Resolve returns the commit that a branch, tag, ref or id names, or "".
func (r *Repo) Resolve(name string) string {
	for _, prefix := range []string{"", "refs/", "refs/heads/", "refs/tags/"} {
		if sha := r.refs[prefix+name]; strings.HasPrefix(prefix+name, "refs/heads/") && sha != "" {
			return sha
		} else if sha != "" {
			return r.Peel(sha, "commit")
		}
	}
	return r.Peel(name, "commit")
}

// Peel returns the object of a kind that an id leads to, or "".
func (r *Repo) Peel(id, kind string) string {
	if !objectID.MatchString(id) {
		return ""
	}
	return strings.TrimSpace(r.ask("rev-parse", "--verify", "--quiet", id+"^{"+kind+"}"))
}

// Unpack stores the objects of a pushed pack.
func (r *Repo) Unpack(pack []byte) error {
	_, err := r.run(nil, string(pack), "unpack-objects", "-q")
	return err
}
