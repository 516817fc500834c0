package work

import (
	"context"
	"strings"

	"github.com/drover/drover/app/job"
)

// coldGrowth is more, in bytes, than a gate's tools write to their caches as mere bookkeeping.
const coldGrowth = 1_000_000

// judgeCommit runs setup and the gate in a fresh clone of Head, as CI would. So
// nothing that a coder has left outside the commit can sway the verdict.
func (co *Checkout) judgeCommit(ctx context.Context) error {
	co.noteDeadService()
	if co.Plan.GateCommand() == "" {
		return co.RunGate(ctx) // It runs nothing, and says why.
	}
	return co.inClone(ctx, co.Tree.Head(), func(clone *Checkout) (err error) {
		co.Result.Gate, err = clone.trySetup(ctx)
		if err != nil {
			return err
		}
		if co.Result.Gate.Verdict != job.Passed {
			co.Step("gate finished", "verdict", co.Result.Gate.Verdict)
			return context.Cause(ctx)
		}
		return clone.RunGate(ctx)
	})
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
	head, err := commitFiles(ctx, co.Tree, co.Tree.Head())
	if err != nil {
		return err
	}
	if err := co.gateTurn.Acquire(ctx, 1); err != nil {
		return context.Cause(ctx)
	}
	defer co.gateTurn.Release(1)
	if co.Plan.GateCommand() != "" {
		co.Begin(job.GateStep, "gate started", "command", co.Plan.GateCommand())
	}
	co.Result.Gate, err = co.Plan.Judge(ctx, co.GateShell(), head)
	if err != nil {
		return err
	}
	co.Result.Gate.Output = co.relative(co.Result.Gate.Output)
	co.Step("gate finished", "verdict", co.Result.Gate.Verdict)
	if co.Tree.CachesGrowth() > coldGrowth {
		co.coldCaches.Store(true)
	}
	if co.Result.Gate.Verdict == job.GateNotFound {
		co.Log.Warn("found no gate, so nothing checked the work; set gate in .github/drover.yml")
	}
	hasBase, err := co.Tree.HasBase(ctx)
	if hasBase {
		co.Result.Gate.Base = co.Tree.Base()
	}
	return err
}

// FoundCachesCold reports whether a gate of the job has cached much, which no later job will find.
func (j *Job) FoundCachesCold() bool { return j.coldCaches.Load() }

// relative has output read the same from any worktree.
func (co *Checkout) relative(output string) string {
	return strings.ReplaceAll(output, co.Tree.Dir(), ".")
}
