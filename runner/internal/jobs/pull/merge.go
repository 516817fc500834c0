package pull

import (
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
	"github.com/drover/drover/runner/internal/workspace"
)

// Verify runs the gate on what the head's merge would leave on the base. It pushes nothing.
func Verify(ctx context.Context, j *work.Job) error {
	if err := j.Land(ctx); err != nil {
		return err
	}
	j.Result.Head = j.Order.Head
	return judgeAsItIs(ctx, j)
}

// Resolve merges the base into the branch. Only conflicts need a coder.
func Resolve(ctx context.Context, j *work.Job) error { return takeBase(ctx, j, settle) }

// Restack does the same for a stacked branch, and leaves conflicts to a Resolve.
func Restack(ctx context.Context, j *work.Job) error { return takeBase(ctx, j, reportConflict) }

func takeBase(ctx context.Context, j *work.Job, onConflict func(context.Context, *work.Job, workspace.Merge) error) error {
	merge, err := j.Tree.MergeBase(ctx, j.CommitMessage())
	if err != nil {
		return err
	}
	if !merge.Clean {
		return onConflict(ctx, j, merge)
	}
	if err := judgeAsItIs(ctx, j); err != nil {
		return err
	}
	if err := j.Prove(ctx); err != nil {
		return err
	}
	return j.Publish(ctx)
}

func reportConflict(_ context.Context, j *work.Job, merge workspace.Merge) error {
	return &job.Failure{Class: job.Conflict, Reason: fmt.Sprintf("%s conflicts with %s", j.Order.Branch, j.Order.Base), Output: merge.Account}
}

func judgeAsItIs(ctx context.Context, j *work.Job) error {
	if found, err := j.RecallPass(ctx); found || err != nil {
		return err
	}
	co, err := j.CheckOut(ctx, j.Tree)
	if err != nil {
		return err
	}
	if err := co.SetUp(ctx); err != nil {
		return err
	}
	return co.RunGate(ctx)
}

func settle(ctx context.Context, j *work.Job, merge workspace.Merge) error {
	if err := j.Tree.PlanResume(ctx); err != nil {
		return err
	}
	co, err := j.CheckOut(ctx, j.Tree)
	if err != nil {
		return err
	}
	// Markers in a manifest or a lockfile fail setup until they are gone.
	if err := co.SetUp(ctx); err != nil {
		j.Step("the coder starts without setup", "why", work.AsFailure(err).Reason)
	}
	task, err := co.Resume(ctx)
	if err != nil {
		return err
	}
	word := func(t prompt.Task) string { return t.Resolve(merge.Conflicts, merge.Account) }
	return co.Edit(ctx, task, word, j.Tree.Branch(), markerDuty{j.Tree})
}

// markerDuty is a resolution's: to leave no conflict marker.
type markerDuty struct{ tree *workspace.Tree }

func (markerDuty) Read([]string) {}

func (markerDuty) Reminder() work.FollowUp { return work.FollowUp{} }

// ExcusesNoDiff holds because keeping the branch's side settles a conflict too.
func (markerDuty) ExcusesNoDiff() bool { return true }

func (d markerDuty) Inspect(ctx context.Context) error {
	markers, err := d.tree.Markers(ctx)
	if err != nil || markers == nil {
		return err
	}
	return &job.Failure{Class: job.Conflict, Reason: "the coder left a conflict marker at " + markers[0], Output: strings.Join(markers, "\n")}
}
