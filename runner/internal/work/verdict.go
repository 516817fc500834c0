package work

import (
	"context"
	"strings"

	"github.com/drover/drover/app/job"
)

// coldGrowth is how much a gate must add to its caches before the runner warms the shared ones. Tools write less as mere
// bookkeeping.
//
//drover:limit runner bytes
const coldGrowth = 1_000_000

// judge runs setup and the gate in a fresh clone of a commit, as CI would. So
// nothing that a coder has left outside the commit can sway the verdict.
func (co *Checkout) judge(ctx context.Context, commit job.SHA) (job.Gate, error) {
	if co.Plan.GateCommand() == "" {
		return co.runGate(ctx) // It runs nothing, and says why.
	}
	judged, found, err := co.recall(ctx, co.Plan, commit)
	if found || err != nil {
		return judged, err
	}
	err = co.inClone(ctx, commit, func(clone *Checkout) (err error) {
		judged, err = clone.trySetup(ctx)
		if err != nil {
			return err
		}
		if judged.Verdict != job.Passed {
			co.Step("gate finished", "verdict", judged.Verdict)
			return context.Cause(ctx)
		}
		judged, err = clone.runGate(ctx)
		return err
	})
	return judged, err
}

// inClone calls use with a further worktree of the job, which stands on a commit.
func (co *Checkout) inClone(ctx context.Context, commit job.SHA, use func(*Checkout) error) error {
	tree, err := co.Tree.Spare(commit)
	if err != nil {
		return err
	}
	defer tree.Remove(ctx)
	clone, err := co.CheckOutWith(ctx, tree, co.Plan)
	if err != nil {
		return err
	}
	return use(clone)
}

// RunGate judges Head, in a worktree that is set up and that no coder has touched.
func (co *Checkout) RunGate(ctx context.Context) error {
	first, err := co.runGate(ctx)
	if err != nil {
		return err
	}
	co.Tree.Quiet() // A second run needs the services' ports.
	co.Result.Gate, err = co.confirm(ctx, co.Tree.Head(), first)
	return err
}

func (co *Checkout) runGate(ctx context.Context) (job.Gate, error) {
	if err := co.gateTurn.Acquire(ctx, 1); err != nil {
		return job.Gate{}, context.Cause(ctx)
	}
	defer co.gateTurn.Release(1)
	// The candidate that had the turn may have had the same files.
	judged, found, err := co.recall(ctx, co.Plan, co.Tree.Head())
	if found || err != nil {
		return judged, err
	}
	if co.Plan.GateCommand() != "" {
		co.Begin(job.GateStep, "gate started", "command", co.Plan.GateCommand())
	}
	judged, err = co.Plan.Judge(ctx, co.GateShell())
	if err != nil {
		return judged, err
	}
	judged.Output = co.relative(judged.Output)
	co.Step("gate finished", "verdict", judged.Verdict)
	if co.Tree.CachesGrowth() > coldGrowth {
		co.coldCaches.Store(true)
	}
	if judged.Verdict == job.GateNotFound {
		co.Log.Warn("found no gate, so nothing checked the work; set gate in .github/drover.yml")
	}
	judged, err = co.noticeFlake(ctx, judged)
	if err != nil {
		return judged, err
	}
	if err := co.remember(ctx, judged); err != nil {
		return judged, err
	}
	return co.pinned(ctx, judged, co.Tree.Head())
}

// FoundCachesCold reports whether a gate of the job has cached much, which no later job will find.
func (j *Job) FoundCachesCold() bool { return j.coldCaches.Load() }

// relative has output read the same from any worktree.
func (co *Checkout) relative(output string) string {
	return strings.ReplaceAll(output, co.Tree.Dir(), ".")
}
