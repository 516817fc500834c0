package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// SideWork is what a coder has committed or stashed and then left behind, so
// that the files do not have it.
type SideWork []tip

// Names says where it was, as git would.
func (w SideWork) Names() []string {
	var names []string
	for _, tip := range w {
		names = append(names, strings.TrimPrefix(strings.TrimPrefix(tip.ref, branchRef("")), "refs/"))
	}
	return slices.Compact(names)
}

// SideWork finds what has not been saved yet.
func (t *Tree) SideWork(ctx context.Context) (SideWork, error) {
	if !t.state.Edited {
		return nil, nil
	}
	tips, err := t.importTips(ctx)
	if err != nil {
		return nil, err
	}
	// The files come from HEAD, which therefore stands for them.
	inFiles := []string{"--not", string(t.Start()), string(t.state.Base), "--branches", "--tags"}
	for _, tip := range tips {
		if tip.ref == "HEAD" {
			inFiles = append(inFiles, string(tip.commit))
		}
	}
	for _, commit := range t.state.Accounted {
		inFiles = append(inFiles, string(commit))
	}
	var side SideWork
	for _, tip := range tips {
		unique, err := t.isUnique(ctx, tip, inFiles)
		if err != nil {
			return nil, err
		}
		if unique {
			side = append(side, tip)
		}
	}
	return side, nil
}

// isUnique is false too for a branch whose changes were copied into the work, as by a cherry-pick.
func (t *Tree) isUnique(ctx context.Context, tip tip, inFiles []string) (bool, error) {
	m := t.mirror()
	further, err := m.git.run(ctx, append([]string{"rev-list", "--max-count=1", string(tip.commit)}, inFiles...)...)
	if err != nil || further == "" || tip.ref == stashRef {
		return further != "", err
	}
	merged, err := m.git.sha(ctx, "merge-tree", "--write-tree", "--allow-unrelated-histories", string(t.state.Head), string(tip.commit))
	if exitStatus(err) == 1 { // They conflict.
		return true, nil
	} else if err != nil {
		return false, err
	}
	work, err := m.treeOf(ctx, t.state.Head)
	return merged != work, err
}

// TakeSideBranch is for a coder that has left the files as they were. If it has
// committed on exactly one other branch, that is its work, and goes into the files.
func (t *Tree) TakeSideBranch(ctx context.Context) (history History, taken bool, err error) {
	side, err := t.SideWork(ctx)
	if err != nil || len(side) != 1 || side[0].ref == stashRef {
		return history, false, err
	}
	commit := side[0].commit
	merge, err := t.mirror().merge(ctx, t.Start(), commit)
	if err != nil || !merge.Clean {
		return history, false, context.Cause(ctx) // It is saved like any other.
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.collector(t.index()).do(ctx, "read-tree", "--reset", "-u", string(merge.tree)); err != nil {
		return history, false, err
	}
	t.state.Accounted = append(t.state.Accounted, commit)
	history, err = t.historyOf(ctx, commit)
	return history, true, err
}

// StrandSideWork pushes one commit that has all of it as parents to a new
// stranded branch, and returns the name of that.
func (t *Tree) StrandSideWork(ctx context.Context, remote Remote, side SideWork) (string, error) {
	issue := t.state.Assignment.Order.Brief.Issue
	bundle := Commit{Message: fmt.Sprintf("Work left aside on issue %d [skip ci]\n", issue)}
	for _, tip := range side {
		bundle.Parents = append(bundle.Parents, tip.commit)
	}
	var err error
	bundle.Tree, err = t.mirror().treeOf(ctx, side[0].commit)
	if err != nil {
		return "", err
	}
	commit, err := t.commit(ctx, bundle)
	if err != nil {
		return "", err
	}
	branch, err := t.strand(ctx, remote, commit)
	if err != nil {
		return "", err
	}
	return branch, t.update(func(s *state) { s.Accounted = append(s.Accounted, bundle.Parents...) })
}
