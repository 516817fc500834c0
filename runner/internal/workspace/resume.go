package workspace

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drover/drover/app/job"
)

// earlierWork picks the newest of the job's checkpoint and of what this runner
// could only save for itself. A checkpoint that the service does not list is
// left from other work.
func (t *Tree) earlierWork(refs map[string]job.SHA) job.SHA {
	a := t.state.Assignment
	for number := a.Attempt.Number - 1; number >= 0; number-- {
		if saved := refs[t.savedRef(number)]; saved != "" {
			return saved
		}
		if checkpoint := refs[t.pin("checkpoint")]; checkpoint != "" && slices.Contains(a.Checkpoints, checkpoint) {
			return checkpoint
		}
	}
	return ""
}

func (t *Tree) savedPrefix() string {
	return fmt.Sprintf("%sissue-%d-job-%d/", savedRefs, t.state.Assignment.Order.Brief.Issue, t.state.Assignment.Attempt.Job)
}

func (t *Tree) savedRef(attempt int) string { return fmt.Sprint(t.savedPrefix(), "attempt-", attempt) }

// PlanResume works out, before Checkout, how an earlier attempt's work goes on
// top of this one's start. If the base has since moved against it, a new branch
// starts from the older base, and its conflicts are settled like any others.
func (t *Tree) PlanResume(ctx context.Context) error {
	earlier, m := t.state.Earlier, t.mirror()
	if earlier == "" {
		return nil
	}
	about, err := m.git.run(ctx, "log", "-1", "--format=%(trailers:key="+generationsTrailer+",valueonly)", string(earlier))
	if err != nil {
		return err
	}
	t.state.Generations, _ = strconv.Atoi(strings.TrimSpace(about)) // Only a search leaves a count.
	itsStart, err := m.git.sha(ctx, "rev-parse", string(earlier)+"^")
	if err != nil {
		return err
	}
	related, err := m.isAncestor(ctx, itsStart, t.state.Parents[0])
	if err != nil {
		return err
	}
	var merge Merge
	switch wasStacked := t.state.Remote == "" && slices.Contains(t.state.Assignment.Order.Stack.Replaced, itsStart); {
	case wasStacked:
		merge, err = t.restack(ctx, earlier)
	case related:
		merge, err = m.merge(ctx, earlier, t.state.Parents[len(t.state.Parents)-1])
	default:
		return nil
	}
	switch {
	case err != nil:
	case merge.Clean || len(t.state.Parents) > 1:
		t.state.Resumed = merge.tree
	case t.state.Remote == "":
		t.startAt(itsStart)
		t.state.Resumed, err = m.treeOf(ctx, earlier)
	}
	return err
}

// Resume puts that work into the files, and reports whether there is any. It
// comes after setup, which therefore never runs what an unfinished attempt wrote.
func (t *Tree) Resume(ctx context.Context) (bool, error) {
	if t.state.Resumed == "" {
		return false, nil
	}
	return true, t.collector(t.index()).do(ctx, "read-tree", "--reset", "-u", string(t.state.Resumed))
}
