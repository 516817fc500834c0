package workspace

import (
	"context"

	"github.com/drover/drover/app/job"
)

// Spare returns a further worktree of the same job, which stands on a commit that
// this one keeps in the mirror. It must be removed first.
func (t *Tree) Spare(start job.SHA) (*Tree, error) {
	spare, err := t.workspace.newTree(t.state.Assignment, t.log)
	if err != nil {
		return nil, err
	}
	spare.state.Base, spare.state.Spare = t.state.Base, true
	spare.startAt(start)
	return spare, nil
}

// IsSpare reports whether the job's work is in another worktree, so that this
// one's must not take its place as the checkpoint.
func (t *Tree) IsSpare() bool { return t.state.Spare }

// Start is the commit that the job's own is made on.
func (t *Tree) Start() job.SHA { return t.state.Parents[0] }

// PlanFrom has Resume put in the files of another worktree's commit.
func (t *Tree) PlanFrom(ctx context.Context, commit job.SHA) (err error) {
	t.state.Resumed, err = t.mirror().treeOf(ctx, commit)
	t.state.Reproducible = t.state.Resumed
	return err
}

// Adopt makes a spare's commit the job's work, in place of this worktree's own.
// The files stay as they were, and no longer count.
func (t *Tree) Adopt(ctx context.Context, commit job.SHA) error {
	if commit == t.state.Head {
		return nil
	}
	if err := t.mirror().setRef(ctx, t.pin("work"), commit); err != nil {
		return err
	}
	return t.update(func(s *state) { s.Head, s.Editing, s.Litter = commit, false, nil })
}

// Generations is how many candidates the work has taken. After PlanResume, those
// are the earlier attempts'.
func (t *Tree) Generations() int { return t.state.Generations }

// SetGenerations has the count saved with the work from now on.
func (t *Tree) SetGenerations(count int) error {
	return t.update(func(s *state) { s.Generations = count })
}
