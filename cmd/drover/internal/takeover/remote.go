package takeover

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
)

// addressEnd matches the last two parts of an address of any form, on any host.
var addressEnd = regexp.MustCompile(`[:/]([\w-]+/[\w.-]+?)(?:\.git)?/*$`)

// repoOf is empty for a remote that names no repository.
func (c Clone) repoOf(ctx context.Context, remote string) forge.RepoName {
	address, _ := c.git(ctx, "remote", "get-url", "--", remote) // One without an address leads nowhere.
	if match := addressEnd.FindStringSubmatch(address); match != nil {
		return forge.RepoName(match[1])
	}
	return ""
}

// Repos lists the repositories that the remotes of the clone around dir lead to.
func Repos(ctx context.Context, dir string) ([]forge.RepoName, error) {
	c := Clone{Dir: dir}
	listed, err := c.git(ctx, "remote")
	var repos []forge.RepoName
	for remote := range strings.FieldsSeq(listed) {
		repo := c.repoOf(ctx, remote)
		if repo != "" && !slices.Contains(repos, repo) {
			repos = append(repos, repo)
		}
	}
	return repos, err
}

// Locate opens the clone at the remote that has a card. Given only a number in
// the clone of a fork, it takes whichever of origin and upstream has work for that.
func Locate(ctx context.Context, dir string, named forge.IssueRef) (Clone, Card, error) {
	origin, err := Open(ctx, dir, named.Repo)
	if err != nil {
		return Clone{}, Card{}, err
	}
	upstream := Clone{Dir: dir, Remote: "upstream"}
	theirs := upstream.repoOf(ctx, upstream.Remote)
	ours := origin.repoOf(ctx, origin.Remote)
	if named.Repo != "" || theirs == "" || strings.EqualFold(string(theirs), string(ours)) || !upstream.hasWork(ctx, named.Number) {
		card, err := origin.Find(ctx, named.Number)
		return origin, card, err
	}
	if origin.hasWork(ctx, named.Number) {
		return Clone{}, Card{}, fmt.Errorf("both origin and upstream have work for it; write %s#%d or %s#%[2]d", ours, named.Number, theirs)
	}
	card, err := upstream.Find(ctx, named.Number)
	return upstream, card, err
}

// hasWork is false for a remote that cannot be read.
func (c Clone) hasWork(ctx context.Context, number int) bool {
	card, err := c.Find(ctx, number)
	if err != nil {
		return false
	}
	work, err := c.list(ctx, card)
	return err == nil && len(work) > 0
}
