package workspace

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
)

// Fetch gets the commits of a job, and returns a worktree that stands where the
// job starts. It has no files until Checkout.
func (w *Workspace) Fetch(ctx context.Context, a job.Assignment, remote Remote, log *slog.Logger) (*Tree, error) {
	t, err := w.treeFor(ctx, a, log)
	if err != nil {
		return nil, err
	}
	if err := t.withOrigin(ctx, remote, func(o origin) error { return t.fetch(ctx, o) }); err != nil {
		t.Remove(ctx)
		return nil, err
	}
	return t, nil
}

func (w *Workspace) treeFor(ctx context.Context, a job.Assignment, log *slog.Logger) (*Tree, error) {
	if dir := w.reclaimFolder(ctx, a); dir != "" {
		return w.newTreeIn(dir, a, log)
	}
	return w.newTree(a, log)
}

func (t *Tree) startAt(commit job.SHA) { t.state.Head, t.state.Parents = commit, []job.SHA{commit} }

func (t *Tree) fetch(ctx context.Context, o origin) error {
	a, m := t.state.Assignment, t.mirror()
	if err := m.create(ctx); err != nil {
		return err
	}
	if a.Order.Base == "" {
		listed, err := o.list(ctx, "HEAD")
		if err != nil {
			return err
		}
		a.Order.Base = listed.defaultBranch
		t.state.Assignment.Order.Base = listed.defaultBranch
	}
	base, branch, checkpoint := branchRef(a.Order.Base), branchRef(a.Order.Branch), job.CheckpointRef(a.Order.Brief.Issue)
	// A new card needs nothing further, so this does not wait for the list.
	var fetching errgroup.Group
	fetching.Go(func() error {
		return o.fetch(ctx, append([]string{"+" + base + ":" + t.pin("base")}, everyBranchAndTag...)...)
	})
	listed, err := o.list(ctx, "HEAD", base, branch, checkpoint)
	heads := listed.heads
	baseErr := fetching.Wait()
	if err != nil {
		return err
	}
	if heads[base] == "" {
		return &job.Failure{Class: job.Infrastructure, Reason: fmt.Sprintf("%s has no branch %q to build on", a.Repo.Name, a.Order.Base)}
	}
	if baseErr != nil {
		return baseErr
	}
	if err := m.setDefaultBranch(ctx, cmp.Or(listed.defaultBranch, a.Order.Base)); err != nil {
		return err
	}
	var refspecs []string
	if heads[branch] != "" {
		refspecs = append(refspecs, "+"+branch+":"+t.pin("branch"))
	}
	if heads[checkpoint] != "" && len(a.Checkpoints) > 0 {
		refspecs = append(refspecs, "+"+checkpoint+":"+t.pin("checkpoint"))
	}
	if len(refspecs) > 0 {
		if err := o.fetch(ctx, refspecs...); err != nil {
			return err
		}
	}
	local, err := m.refs(ctx, t.pin(""), t.savedPrefix())
	if err != nil {
		return err
	}
	t.state.Base, t.state.Remote = local[t.pin("base")], local[t.pin("branch")]
	if a.Order.Kind.Pushes() {
		t.state.Earlier = t.earlierWork(local)
	}
	start, err := t.findStart(ctx, o)
	t.startAt(start)
	return err
}

func (t *Tree) findStart(ctx context.Context, o origin) (job.SHA, error) {
	a, branch := t.state.Assignment, t.state.Remote
	switch kind := a.Order.Kind; {
	case a.Order.Topic != nil && a.Order.Topic.Foreign:
		return t.state.Base, t.obtain(ctx, o, a.Order.Head)
	case kind.Judges(), kind.IsOneOff() && a.Order.Head != "":
		return a.Order.Head, t.obtain(ctx, o, a.Order.Head)
	case !kind.Pushes(), kind.Begins() && branch == "":
		return t.state.Base, nil
	case branch == "":
		return "", &job.Failure{Class: job.BranchMoved, Reason: "someone has deleted " + a.Order.Branch}
	case !slices.Contains(a.Heads, branch):
		return "", &job.Failure{Class: job.BranchMoved, Reason: fmt.Sprintf("someone else has pushed %s to %s", branch.Short(), a.Order.Branch)}
	}
	return branch, nil
}

var (
	objectName = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
	noSuchRef  = regexp.MustCompile(`not our ref|unadvertised object|couldn't find remote ref`)
)

// obtain pins a commit, which it asks for by name if the branch did not bring it.
func (t *Tree) obtain(ctx context.Context, o origin, commit job.SHA) error {
	gone := &job.Failure{Class: job.BranchMoved, Reason: fmt.Sprintf("%s is no longer on %s", commit.Short(), cmp.Or(t.state.Assignment.Order.Branch, "GitHub"))}
	if !objectName.MatchString(string(commit)) {
		return gone
	}
	err := o.fetch(ctx, "+"+string(commit)+":"+t.pin("start"))
	if err != nil && noSuchRef.MatchString(err.Error()) {
		return gone
	}
	return err
}
