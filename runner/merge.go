package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/workspace"
)

// verify runs the gate on the head merged with the base, and pushes nothing.
func (a *attempt) verify(ctx context.Context) error {
	merge, err := a.tree.MergeBase(ctx, a.commitMessage())
	if err != nil {
		return err
	}
	if !merge.Clean {
		return &job.Failure{Class: job.Conflict, Reason: fmt.Sprintf("%s conflicts with %s", a.Order.Head.Short(), a.Order.Base), Output: merge.Account}
	}
	a.result.Head = a.Order.Head
	return a.judgeAsItIs(ctx)
}

// resolve merges the base into the branch. Only conflicts need a coder.
func (a *attempt) resolve(ctx context.Context) error {
	merge, err := a.tree.MergeBase(ctx, a.commitMessage())
	if err != nil {
		return err
	}
	if !merge.Clean {
		return a.settle(ctx, merge)
	}
	if err := a.judgeAsItIs(ctx); err != nil {
		return err
	}
	return a.publish(ctx)
}

func (a *attempt) judgeAsItIs(ctx context.Context) error {
	b, err := a.checkout(ctx, a.tree)
	if err != nil {
		return err
	}
	b.useGateCaches()
	if err := b.setUp(ctx); err != nil {
		return err
	}
	return b.runGate(ctx)
}

func (a *attempt) settle(ctx context.Context, merge workspace.Merge) error {
	if err := a.tree.PlanResume(ctx); err != nil {
		return err
	}
	b, err := a.checkout(ctx, a.tree)
	if err != nil {
		return err
	}
	// Markers in a manifest or a lockfile fail setup until they are gone.
	if err := b.setUp(ctx); err != nil {
		a.step("the coder starts without setup", "why", asFailure(err).Reason)
	}
	task, err := b.resume(ctx)
	if err != nil {
		return err
	}
	return b.edit(ctx, task.Resolve(merge.Conflicts, merge.Account), a.tree.Branch(), markerDuty{a.tree})
}

// markerDuty is a resolution's: to leave no conflict marker.
type markerDuty struct{ tree *workspace.Tree }

func (markerDuty) read([]string) {}

func (markerDuty) reminder() followUp { return followUp{} }

// excusesNoDiff holds because keeping the branch's side settles a conflict too.
func (markerDuty) excusesNoDiff() bool { return true }

func (d markerDuty) inspect(ctx context.Context) error {
	markers, err := d.tree.Markers(ctx)
	if err != nil || markers == nil {
		return err
	}
	return &job.Failure{Class: job.Conflict, Reason: "the coder left a conflict marker at " + markers[0], Output: strings.Join(markers, "\n")}
}
