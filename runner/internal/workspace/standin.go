package workspace

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
)

// A stacked branch holds the commits of the branch below it. After a squash or a force
// push the base has none of those, and git would take them for the card's own change.

// fetchReplaced gets those of the order's replaced commits that the mirror lacks. One that
// GitHub has lost too is on no branch, so the card's does not hold it.
func (t *Tree) fetchReplaced(ctx context.Context, o origin) error {
	for _, commit := range t.state.Assignment.Order.Stack.Replaced {
		if !objectName.MatchString(string(commit)) || t.mirror().hasCommit(ctx, commit) {
			continue
		}
		err := o.fetch(ctx, "+"+string(commit)+":"+t.pin("replaced-"+string(commit)))
		if err != nil && !noSuchRef.MatchString(err.Error()) {
			return err
		}
	}
	return nil
}

func (m *mirror) hasCommit(ctx context.Context, commit job.SHA) bool {
	return objectName.MatchString(string(commit)) && m.git.do(ctx, "cat-file", "-e", string(commit)+"^{commit}") == nil
}

// bases are the base, and those of the replaced commits that the mirror has.
func (t *Tree) bases(ctx context.Context) []job.SHA {
	bases := []job.SHA{t.state.Base}
	for _, commit := range t.state.Assignment.Order.Stack.Replaced {
		if t.mirror().hasCommit(ctx, commit) {
			bases = append(bases, commit)
		}
	}
	return bases
}

// standIn gives a commit with the files of another and with other parents. It is
// never pushed: it only tells a merge where to start from.
func (t *Tree) standIn(ctx context.Context, files job.SHA, parents []job.SHA) (job.SHA, error) {
	tree, err := t.mirror().treeOf(ctx, files)
	if err != nil {
		return "", err
	}
	parents = slices.Compact(slices.Sorted(slices.Values(parents)))
	return t.commit(ctx, Commit{Tree: tree, Parents: parents, Message: "Stand in\n"})
}

// restack merges into a commit what the base has changed since the commits that it was built on.
func (t *Tree) restack(ctx context.Context, work job.SHA) (Merge, error) {
	bases := t.bases(ctx)
	held, err := t.heldBy(ctx, work, bases)
	if err != nil {
		return Merge{}, err
	}
	if held != nil {
		work, err = t.standIn(ctx, work, held)
		if err != nil {
			return Merge{}, err
		}
	}
	base, err := t.standIn(ctx, t.state.Base, slices.Concat(bases, held))
	if err != nil {
		return Merge{}, err
	}
	return t.mirror().merge(ctx, work, base)
}

// heldBy lists the bases' commits whose files the work has: the one that Drover merged
// last, and any that people have merged since. Its history can have more, which that
// merge took out, and which must come back if the branch below gets them back.
// It is nil if Drover has merged nothing, so that the history tells.
func (t *Tree) heldBy(ctx context.Context, work job.SHA, bases []job.SHA) ([]job.SHA, error) {
	m := t.mirror()
	selection := []string{"--merges", "--topo-order", string(work), "--not"}
	for _, base := range bases {
		selection = append(selection, string(base))
	}
	merges, err := m.log(ctx, selection...)
	at := slices.IndexFunc(merges, func(c Commit) bool { return !t.isSomeoneElses(c) })
	if err != nil || at < 0 {
		return nil, err
	}
	last := merges[at]
	held := []job.SHA{last.Parents[1]}
	for _, base := range bases {
		shared, err := m.git.sha(ctx, "merge-base", string(work), string(base))
		if err != nil {
			return nil, err
		}
		isOld, err := m.isAncestor(ctx, shared, last.ID)
		if err != nil {
			return nil, err
		}
		if !isOld {
			held = append(held, shared)
		}
	}
	return held, nil
}

// mergeWithBase works out the merge of the base into Head. That is not needed if Head
// has the base, and its files would stay as they are.
func (t *Tree) mergeWithBase(ctx context.Context) (merge Merge, needed bool, err error) {
	head := t.state.Head
	hasBase, err := t.HasBase(ctx, head)
	switch wasStacked := len(t.state.Assignment.Order.Stack.Replaced) > 0; {
	case err != nil, hasBase && !wasStacked:
		return merge, false, err
	case wasStacked:
		merge, err = t.restack(ctx, head)
	default:
		merge, err = t.mirror().merge(ctx, head, t.state.Base)
	}
	if err != nil || !hasBase {
		return merge, true, err
	}
	tree, err := t.mirror().treeOf(ctx, head)
	return merge, tree != merge.tree, err
}
