// Package takeover puts a card's work on a branch of someone's own clone. It uses
// their git and their credentials, and needs no service.
package takeover

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
)

// Clone is a person's own repository.
type Clone struct {
	Dir string
	// Remote is the one that has the card.
	Remote string
}

// Open finds the remote for a repository, which is empty for that of origin.
func Open(ctx context.Context, dir string, repo forge.RepoName) (Clone, error) {
	c := Clone{Dir: dir}
	listed, err := c.git(ctx, "remote")
	if err != nil {
		return c, fmt.Errorf("run this in your clone of the card's repository: %w", err)
	}
	remotes := strings.Fields(listed)
	if repo != "" {
		remotes = slices.DeleteFunc(remotes, func(remote string) bool { return !strings.EqualFold(string(c.repoOf(ctx, remote)), string(repo)) })
	}
	switch {
	case slices.Contains(remotes, "origin"):
		c.Remote = "origin"
	case len(remotes) == 1, len(remotes) > 1 && repo != "":
		c.Remote = remotes[0]
	case repo != "":
		return c, fmt.Errorf("no remote of this clone is %s; add one with 'git remote add'", repo)
	default:
		return c, errors.New("this clone has no origin; name the card as owner/repo#12")
	}
	return c, nil
}

func (c Clone) git(ctx context.Context, args ...string) (string, error) {
	return c.gitWith(ctx, nil, args...)
}

// gitWith runs no hook: a repository may keep its hooks among the files, and nobody has read these yet.
func (c Clone) gitWith(ctx context.Context, env []string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-c", "core.hooksPath=" + os.DevNull}, args)...)
	cmd.Dir = c.Dir
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSpace(string(output)), nil
}

// contains reports whether one commit has all of another.
func (c Clone) contains(ctx context.Context, commit, other string) bool {
	_, err := c.git(ctx, "merge-base", "--is-ancestor", other, commit)
	return err == nil
}
