// Package history reads the commits of a local repository for the demo. It works
// on a copy, so that nothing it does can change the original.
package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// History is a bare copy of a repository's HEAD, with its ancestors and their tags.
type History struct {
	// Dir is the copy.
	Dir string
	// Branch is the one that the original has checked out, or main if it has none.
	Branch string
	// Originals are the folders that hold the original's files and objects.
	Originals []string
}

// tipRef is the original's HEAD, and originalRef the same before complete rewrote it.
const (
	tipRef      = "refs/history/tip"
	originalRef = "refs/history/original"
)

// Copy copies the repository at or above source into dir, which must not exist.
func Copy(ctx context.Context, source, dir string) (*History, error) {
	original := command{dir: source}
	gitDir, err := original.line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	if _, err := original.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD^{commit}"); err != nil {
		return nil, errors.New("the repository has no commits")
	}
	branch, err := original.line(ctx, "branch", "--show-current")
	if err != nil {
		return nil, err
	}
	h := &History{Dir: dir, Branch: cmp.Or(branch, "main")}
	h.Originals, err = foldersOf(ctx, original)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if _, err := h.git().run(ctx, "init", "--bare", "--template=", "--initial-branch="+h.Branch); err != nil {
		return nil, err
	}
	if _, err := h.git().run(ctx, "fetch", "--update-shallow", "--", gitDir, "HEAD:"+tipRef, "HEAD:"+originalRef); err != nil {
		return nil, err
	}
	if err := h.complete(ctx); err != nil {
		return nil, err
	}
	return h, h.MoveTo(ctx, tipRef)
}

// foldersOf lists the git folder and every work tree of a repository.
func foldersOf(ctx context.Context, original command) ([]string, error) {
	gitDir, err := original.line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	listing, err := original.run(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	folders := []string{gitDir}
	for _, record := range records(listing) {
		if folder, ok := strings.CutPrefix(record, "worktree "); ok {
			folders = append(folders, folder)
		}
	}
	// That list lacks the files of a repository whose git folder lies elsewhere, as a submodule's does.
	if top, err := original.line(ctx, "rev-parse", "--show-toplevel"); err == nil {
		folders = append(folders, top)
	}
	return folders, nil
}

// complete makes the oldest commits of a shallow clone into roots, because no
// repository on GitHub is shallow. That gives the commits new names.
func (h *History) complete(ctx context.Context) error {
	shallow, err := h.git().line(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil || shallow != "true" {
		return err
	}
	stream, err := h.git().run(ctx, "fast-export", "--no-data", "--signed-tags=strip", "--reencode=no", tipRef, "--tags")
	if err != nil {
		return err
	}
	_, err = h.git().reading(stream).run(ctx, "fast-import", "--force", "--quiet")
	return err
}

// MoveTo points the copy's branch at a commit. Whoever fetches its HEAD then gets nothing later.
func (h *History) MoveTo(ctx context.Context, commit job.SHA) error {
	_, err := h.git().run(ctx, "update-ref", "HEAD", string(commit))
	return err
}

// Push sets a branch of the remote to a commit, and adds the tags that are not later than that.
func (h *History) Push(ctx context.Context, remote, branch string, commit job.SHA) error {
	tags, err := h.git().run(ctx, "for-each-ref", "--format=%(refname)", "--merged", string(commit), "refs/tags")
	if err != nil {
		return err
	}
	push := []string{"push", "--force", "--", remote, string(commit) + ":refs/heads/" + branch}
	_, err = h.git().run(ctx, slices.Concat(push, strings.Fields(tags))...)
	return err
}

// Fetch brings a commit of the remote into the copy.
func (h *History) Fetch(ctx context.Context, remote string, commit job.SHA) error {
	_, err := h.git().run(ctx, "fetch", "--no-tags", "--", remote, string(commit))
	return err
}

func (h *History) git() command { return command{dir: h.Dir} }

// command runs git without the user's settings, so that no hook, alias or proxy takes part.
type command struct {
	dir, input string
	env        []string
}

func (c command) reading(input string) command {
	c.input = input
	return c
}

func (c command) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = filepath.Clean(c.dir)
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	}, c.env...)
	cmd.Stdin = strings.NewReader(c.input)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), nil
}

func (c command) line(ctx context.Context, args ...string) (string, error) {
	output, err := c.run(ctx, args...)
	return strings.TrimSuffix(output, "\n"), err
}

// records splits the output of a command that was given -z.
func records(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}
