package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// FetchAhead pins the heads of the cars that are ahead of the job's own.
func (t *Tree) FetchAhead(ctx context.Context, remote Remote) error {
	var refspecs []string
	for i, head := range t.state.Assignment.Order.Car.Ahead {
		if !objectName.MatchString(string(head)) {
			return fmt.Errorf("%q is not the name of a commit", head)
		}
		refspecs = append(refspecs, fmt.Sprintf("+%s:%s%d", head, t.pin("ahead"), i))
	}
	if refspecs == nil {
		return nil
	}
	return t.withOrigin(ctx, remote, func(o origin) error { return o.fetch(ctx, refspecs...) })
}

// Land makes Head the commit that GitHub's merge would leave on the base, after those of the
// cars ahead. It comes before Checkout, and returns the git tree that the base has before that merge.
// Base stays the real one, so nothing that is ahead is trusted.
func (t *Tree) Land(ctx context.Context, message string) (onto job.SHA, err error) {
	order := t.state.Assignment.Order
	m := t.mirror()
	if err := t.requireOwnCommits(ctx); err != nil {
		return "", err
	}
	tip := t.state.Base
	for _, head := range order.Car.Ahead {
		merge, err := m.merge(ctx, tip, head)
		if err != nil {
			return "", err
		}
		if !merge.Clean {
			return "", t.conflictOf(head, merge)
		}
		tip, err = t.commit(ctx, Commit{Tree: merge.tree, Parents: []job.SHA{tip, head}, Message: message})
		if err != nil {
			return "", err
		}
	}
	if err := t.landOn(ctx, tip, message); err != nil {
		return "", err
	}
	return m.treeOf(ctx, tip)
}

// landOn merges tip into Head, or replays Head on it.
func (t *Tree) landOn(ctx context.Context, tip job.SHA, message string) error {
	m := t.mirror()
	head := t.state.Head
	if hasTip, err := m.isAncestor(ctx, tip, head); err != nil || hasTip {
		return err
	}
	merge, err := m.merge(ctx, head, tip)
	if err != nil {
		return err
	}
	if !merge.Clean {
		return t.conflictOf(head, merge)
	}
	if t.state.Assignment.Order.Car.Rebase {
		replayed, err := t.replay(ctx, tip, head)
		if err != nil {
			return err
		}
		// GitHub refuses a rebase that conflicts, and gives a better reason than a conflict would here.
		if replayed.Clean {
			merge = replayed
		}
	}
	t.state.Parents = append(t.state.Parents, tip)
	t.state.Reproducible = merge.tree
	return t.advance(ctx, merge.tree, message)
}

// replay applies each of head's own commits to tip, as a rebase does.
func (t *Tree) replay(ctx context.Context, tip, head job.SHA) (Merge, error) {
	m := t.mirror()
	commits, err := m.log(ctx, "--reverse", "--topo-order", "--no-merges", string(head), "^"+string(tip))
	if err != nil {
		return Merge{}, err
	}
	files, err := m.treeOf(ctx, tip)
	if err != nil {
		return Merge{}, err
	}
	result := Merge{tree: files, Clean: true}
	for _, commit := range commits {
		if len(commit.Parents) == 0 {
			return Merge{}, nil
		}
		// The files so far stand on the commit's own parent, so that git applies only its change.
		soFar, err := t.commit(ctx, Commit{Tree: result.tree, Parents: commit.Parents})
		if err != nil {
			return Merge{}, err
		}
		result, err = m.merge(ctx, soFar, commit.ID)
		if err != nil || !result.Clean {
			return result, err
		}
	}
	return result, nil
}

// requireOwnCommits refuses a head that shares commits with a car ahead. What
// its merge gives then depends on whether that car is squashed.
func (t *Tree) requireOwnCommits(ctx context.Context) error {
	ahead := t.state.Assignment.Order.Car.Ahead
	if len(ahead) == 0 {
		return nil
	}
	own, err := t.commitsOffBase(ctx, t.state.Head)
	if err != nil {
		return err
	}
	theirs, err := t.commitsOffBase(ctx, ahead...)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(theirs, func(commit string) bool {
		_, shared := slices.BinarySearch(own, commit)
		return shared
	}) {
		return &job.Failure{Class: job.Conflict, Reason: "it shares commits with a pull request ahead of it"}
	}
	return nil
}

// commitsOffBase lists the commits of the heads that the base lacks, by name.
func (t *Tree) commitsOffBase(ctx context.Context, heads ...job.SHA) ([]string, error) {
	args := []string{"rev-list", "^" + string(t.state.Base)}
	for _, head := range heads {
		args = append(args, string(head))
	}
	out, err := t.mirror().git.run(ctx, args...)
	return slices.Sorted(strings.FieldsSeq(out)), err
}

func (t *Tree) conflictOf(head job.SHA, merge Merge) *job.Failure {
	order := t.state.Assignment.Order
	reason := fmt.Sprintf("%s conflicts with %s", head.Short(), order.Base)
	if order.Car.IsBehind() {
		reason += " or with a pull request ahead of it"
	}
	return &job.Failure{Class: job.Conflict, Reason: reason, Output: merge.Account}
}
