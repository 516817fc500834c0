package takeover

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// Source says where on GitHub a piece of work is.
type Source string

// The sources of work.
const (
	Branch Source = "the card's branch"
	// Staged work is finished, and waits for a signature or an approval.
	Staged     Source = "a commit that is not on the card's branch yet"
	Checkpoint Source = "a checkpoint of unfinished work"
	Stranded   Source = "rescued work"
)

// Work is one ref with work of a card.
type Work struct {
	// Name is the ref's, without refs/heads/.
	Name   string
	Source Source
	Commit string
	At     time.Time
}

// Fetch gets all of a card's work, with the latest first. Work that its branch has
// already is left out.
func (c Clone) Fetch(ctx context.Context, card Card) ([]Work, error) {
	all, err := c.list(ctx, card)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", c.Remote}
	var head string
	for _, work := range all {
		fetch = append(fetch, work.Commit)
		if work.Source == Branch {
			head = work.Commit
			fetch = append(fetch, fmt.Sprintf("+refs/heads/%s:refs/remotes/%s/%[1]s", work.Name, c.Remote))
		}
	}
	if _, err := c.git(ctx, fetch...); err != nil {
		return nil, err
	}
	for i := range all {
		all[i].At, err = c.timeOf(ctx, all[i].Commit)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b Work) int { return b.At.Compare(a.At) })
	if head == "" {
		return all, nil
	}

	// Only work on top of the branch can be pushed to it, however new the rest is.
	var ahead, branch, aside []Work
	for _, work := range all {
		switch {
		case work.Source == Branch:
			branch = append(branch, work)
		case c.contains(ctx, head, work.Commit):
		case c.contains(ctx, work.Commit, head):
			ahead = append(ahead, work)
		default:
			aside = append(aside, work)
		}
	}
	return slices.Concat(ahead, branch, aside), nil
}

// list has finished work first, which therefore wins when two commits are of the same second.
func (c Clone) list(ctx context.Context, card Card) ([]Work, error) {
	number := card.Number
	patterns := []struct {
		ref    string
		source Source
	}{
		{"refs/heads/" + card.Branch, Branch},
		{job.StagingRef(number), Staged},
		{fmt.Sprintf("refs/heads/stranded/issue-%d-*", number), Stranded},
		{fmt.Sprintf("refs/drover/stranded/issue-%d-*", number), Stranded},
		{job.CheckpointRef(number), Checkpoint},
	}
	args := []string{"ls-remote", "--", c.Remote}
	for _, pattern := range patterns {
		args = append(args, pattern.ref)
	}
	listed, err := c.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	var all []Work
	for _, pattern := range patterns {
		for line := range strings.Lines(listed) {
			commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
			if matches, _ := path.Match(pattern.ref, ref); matches {
				all = append(all, Work{Name: strings.TrimPrefix(ref, "refs/heads/"), Source: pattern.source, Commit: commit})
			}
		}
	}
	return all, nil
}

func (c Clone) timeOf(ctx context.Context, commit string) (time.Time, error) {
	seconds, err := c.git(ctx, "log", "-1", "--no-show-signature", "--format=%ct", commit)
	if err != nil {
		return time.Time{}, err
	}
	unix, err := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(unix, 0), err
}

// pushable gives a snapshot a message that does not skip CI, which would hold its
// pull request up for ever. The same snapshot always gives the same commit.
func (c Clone) pushable(ctx context.Context, work Work) (string, error) {
	about, err := c.git(ctx, "log", "-1", "--no-show-signature", "--format=%an%n%ae%n%aI%n%P%n%s", work.Commit)
	if err != nil {
		return "", err
	}
	fields := strings.Split(about, "\n")
	subject, isSnapshot := strings.CutSuffix(fields[len(fields)-1], " [skip ci]")
	if !isSnapshot || work.Source == Branch {
		return work.Commit, nil
	}
	var env []string
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME="+fields[0], role+"EMAIL="+fields[1], role+"DATE="+fields[2])
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", subject}
	for parent := range strings.FieldsSeq(fields[3]) {
		args = append(args, "-p", parent)
	}
	return c.gitWith(ctx, env, append(args, work.Commit+"^{tree}")...)
}
