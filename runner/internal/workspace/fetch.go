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
	m := t.mirror()
	if err := m.create(ctx); err != nil {
		return err
	}
	if err := t.fetchBranches(ctx, o); err != nil {
		return err
	}
	if err := t.fetchCheckpoint(ctx, o); err != nil {
		return err
	}
	if err := t.fetchReplaced(ctx, o); err != nil {
		return err
	}
	order := t.state.Assignment.Order
	branch := branchRef(cmp.Or(order.Branch, order.Base))
	local, err := m.refs(ctx, t.pin(""), t.savedPrefix(), branch)
	if err != nil {
		return err
	}
	t.state.Base = local[t.pin("base")]
	if order.Branch != "" && local[branch] != "" {
		t.state.Remote = local[branch]
		if err := m.setRef(ctx, t.pin("branch"), t.state.Remote); err != nil {
			return err
		}
	}
	if order.Kind.Pushes() {
		t.state.Earlier = t.earlierWork(local)
	}
	start, err := t.findStart(ctx, o)
	t.startAt(start)
	return err
}

// fetchBranches brings the mirror up to date, and pins the base. That is all that a usual job asks of GitHub.
func (t *Tree) fetchBranches(ctx context.Context, o origin) error {
	a, m := &t.state.Assignment, t.mirror()
	var listing errgroup.Group
	if a.Order.Base == "" || a.Order.Base != m.defaultBranch {
		listing.Go(func() error { return m.learnDefaultBranch(ctx, o) })
	}
	if a.Order.Base == "" {
		if err := listing.Wait(); err != nil {
			return err
		}
		a.Order.Base = m.defaultBranch
	}
	noBase := &job.Failure{Class: job.Infrastructure, Reason: fmt.Sprintf("%s has no branch %q to build on", a.Repo.Name, a.Order.Base)}
	if a.Order.Base == "" {
		return noBase
	}
	source := branchRef(a.Order.Base)
	if on := string(a.Order.Stack.On); objectName.MatchString(on) {
		source = on
	}
	err := o.fetch(ctx, append([]string{"+" + source + ":" + t.pin("base")}, everyBranchAndTag...)...)
	err = cmp.Or(listing.Wait(), err)
	if isMissingRef(err) {
		return noBase
	}
	return err
}

func (t *Tree) fetchCheckpoint(ctx context.Context, o origin) error {
	a := t.state.Assignment
	if len(a.Checkpoints) == 0 {
		return nil
	}
	err := o.fetch(ctx, "+"+a.Order.CheckpointRef()+":"+t.pin("checkpoint"))
	if isMissingRef(err) {
		return nil
	}
	return err
}

func (t *Tree) findStart(ctx context.Context, o origin) (job.SHA, error) {
	a, branch := t.state.Assignment, t.state.Remote
	switch kind := a.Order.Kind; {
	case a.Order.ReadsThroughGit():
		return t.state.Base, t.obtain(ctx, o, a.Order.Head)
	case kind == job.OneOffFix: // Its branch may be in a fork. The service finds out if that has moved.
		t.state.Remote = a.Order.Head
		return a.Order.Head, t.obtain(ctx, o, a.Order.Head)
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

func isMissingRef(err error) bool { return err != nil && noSuchRef.MatchString(err.Error()) }

// obtain pins a commit, which it asks for by name if the branch did not bring it.
func (t *Tree) obtain(ctx context.Context, o origin, commit job.SHA) error {
	gone := &job.Failure{Class: job.BranchMoved, Reason: fmt.Sprintf("%s is no longer on %s", commit.Short(), cmp.Or(t.state.Assignment.Order.Branch, "GitHub"))}
	if !objectName.MatchString(string(commit)) {
		return gone
	}
	err := o.fetch(ctx, "+"+string(commit)+":"+t.pin("start"))
	if isMissingRef(err) {
		return gone
	}
	return err
}
