package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// Without the Workflows permission, GitHub refuses a new ref whose workflows differ
// from those that the repository has now. So a change to them on the base, such as
// the bump of an action, would stop every build that is under way.
const (
	workflowFolder  = ".github/workflows"
	workflowRefusal = "without `workflows` permission"
	// workflowTimeout is GitHub failing to make that comparison, which another try mends.
	workflowTimeout = "Unable to determine if workflow can be created or updated"
)

// caughtUp is a commit's files with the workflows that the base has now.
type caughtUp struct {
	tree job.SHA
	// base is the head that was merged in. It is empty if that conflicts, and only
	// its workflows were taken.
	base job.SHA
}

// catchUp answers a refused push of a commit. It returns the refusal itself, unless
// that came only of the base's newer workflows.
func (t *Tree) catchUp(ctx context.Context, commit job.SHA, refused error) (caughtUp, error) {
	failure, final := errors.AsType[*job.Failure](refused)
	if !final || !strings.Contains(failure.Reason+failure.Output, workflowRefusal) || t.state.Remote != "" {
		return caughtUp{}, refused
	}
	m := t.mirror()
	latest, err := m.git.sha(ctx, "rev-parse", branchRef(t.state.Assignment.Order.Base))
	if err != nil {
		return caughtUp{}, err
	}
	_, untouched, err := m.git.test(ctx, "diff-tree", "--quiet", "-r", string(t.state.Parents[0]), string(commit), "--", workflowFolder)
	if err != nil {
		return caughtUp{}, err
	}
	if !untouched || latest == t.state.Parents[0] {
		return caughtUp{}, refused
	}
	merge, err := m.merge(ctx, commit, latest)
	if err != nil || merge.Clean {
		return caughtUp{tree: merge.tree, base: latest}, err
	}
	tree, err := m.graft(ctx, commit, latest, strings.Split(workflowFolder, "/"))
	return caughtUp{tree: tree}, err
}

// pushCheckpoint keeps a checkpoint one commit on the base, as the next attempt expects.
func (t *Tree) pushCheckpoint(ctx context.Context, remote Remote, u update) error {
	err := t.push(ctx, remote, u)
	if err == nil {
		return nil
	}
	caught, err := t.catchUp(ctx, u.commit, err)
	if err != nil {
		return err
	}
	commits, err := t.mirror().log(ctx, "--max-count=1", string(u.commit))
	if err != nil {
		return err
	}
	work := commits[0]
	work.Tree = caught.tree
	if caught.base != "" {
		work.Parents = []job.SHA{caught.base}
	}
	if u.commit, err = t.commit(ctx, work); err != nil {
		return err
	}
	return t.send(ctx, remote, u)
}

// pushHistory pushes commits as they are, with one more on top if they have to catch up.
func (t *Tree) pushHistory(ctx context.Context, remote Remote, u update) error {
	err := t.push(ctx, remote, u)
	if err == nil {
		return nil
	}
	caught, err := t.catchUp(ctx, u.commit, err)
	if err != nil {
		return err
	}
	order := t.state.Assignment.Order
	top := Commit{Tree: caught.tree, Parents: []job.SHA{u.commit}, Message: "Take the workflows of " + order.Base}
	if caught.base != "" {
		top.Parents = append(top.Parents, caught.base)
		top.Message = fmt.Sprintf("Merge branch '%s'", order.Base)
	}
	publishes := u.ref == branchRef(order.Branch) || u.ref == order.StagingRef()
	if !publishes {
		top.Message += " [skip ci]"
	}
	top.Message += "\n"
	if u.commit, err = t.commit(ctx, top); err != nil {
		return err
	}
	if !publishes {
		return t.send(ctx, remote, u)
	}
	// Noted first, so that a push whose answer is lost is repeated with the same commit.
	if err := t.mirror().setRef(ctx, t.pin("work"), u.commit); err != nil {
		return err
	}
	if err := t.update(func(s *state) { s.Head = u.commit }); err != nil {
		return err
	}
	return t.send(ctx, remote, u)
}

// graft gives a tree in which one folder is as another tree has it. An empty SHA is
// a tree with nothing in it.
func (m *mirror) graft(ctx context.Context, into, from job.SHA, folder []string) (job.SHA, error) {
	if len(folder) == 0 {
		return from, nil
	}
	entries, ours, err := m.takeFolder(ctx, into, folder[0])
	if err != nil {
		return "", err
	}
	_, theirs, err := m.takeFolder(ctx, from, folder[0])
	if err != nil {
		return "", err
	}
	grafted, err := m.graft(ctx, ours, theirs, folder[1:])
	if err != nil {
		return "", err
	}
	if grafted != "" {
		entries = append(entries, fmt.Sprintf("040000 tree %s\t%s", grafted, folder[0]))
	}
	if len(entries) == 0 {
		return "", nil
	}
	return m.git.reading(strings.Join(entries, "\x00")+"\x00").sha(ctx, "mktree", "-z")
}

// takeFolder splits a tree into one of its folders and its other entries.
func (m *mirror) takeFolder(ctx context.Context, tree job.SHA, name string) (others []string, folder job.SHA, err error) {
	if tree == "" {
		return nil, "", nil
	}
	listed, err := m.git.run(ctx, "ls-tree", "-z", string(tree))
	entries := records(listed)
	at := slices.IndexFunc(entries, func(entry string) bool { return strings.HasSuffix(entry, "\t"+name) })
	if err != nil || at < 0 {
		return entries, "", err
	}
	if fields := strings.Fields(entries[at]); fields[1] == "tree" {
		folder = job.SHA(fields[2])
	}
	return slices.Delete(entries, at, at+1), folder, nil
}
