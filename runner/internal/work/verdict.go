package work

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/settings"
)

// judgeCommit runs setup and the gate in a fresh clone of Head, as CI would. So
// nothing that a coder has left outside the commit can sway the verdict.
func (co *Checkout) judgeCommit(ctx context.Context) error {
	if co.Plan.GateCommand() == "" {
		return co.RunGate(ctx) // It runs nothing, and says why.
	}
	err := co.inClone(ctx, co.Tree.Head(), func(clone *Checkout) error {
		// The commit's install scripts are the coder's, so they get nothing that is granted to setup alone.
		clone.setupOnly = settings.Access{}
		co.Result.Gate = clone.trySetup(ctx)
		if co.Result.Gate.Verdict != job.Passed {
			co.Step("gate finished", "verdict", co.Result.Gate.Verdict)
			return context.Cause(ctx)
		}
		return clone.RunGate(ctx)
	})
	grant := co.setupGrant()
	hasGrant := len(grant.Env)+len(grant.Files) > 0
	if err == nil && hasGrant && co.Result.Gate.Verdict != job.Passed {
		return co.judgeOnEarlierSetup(ctx)
	}
	return err
}

// judgeOnEarlierSetup is for a setup that may have missed its grant. It runs with
// that on the commit that the job began with, and the clone then moves on to Head.
func (co *Checkout) judgeOnEarlierSetup(ctx context.Context) error {
	head := co.Tree.Head()
	err := co.inClone(ctx, co.Tree.Start(), func(clone *Checkout) error {
		broken := clone.SetUp(ctx)
		if broken != nil { // The branch's earlier commits may be the cause, so the first verdict stands.
			return context.Cause(ctx)
		}
		shell := clone.GateShell()
		output := process.NewTail(job.MaxOutput)
		reset := process.Command{Args: []string{"git", "reset", "--quiet", "--hard", string(head)}, Dir: shell.Dir, Env: shell.Env, Stderr: output}
		if err := shell.Start.Run(ctx, reset); err != nil {
			return fmt.Errorf("check the commit out for the gate: %w\n%s", err, output)
		}
		clone.Tree.MovedTo(head)
		return clone.RunGate(ctx)
	})
	co.Result.Gate.Base = "" // The commit's own setup is untried, so this verdict alone merges nothing.
	return err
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
	clone.UseGateCaches()
	return use(clone)
}

// UseGateCaches keeps what a coder has installed, such as a gem, out of a verdict.
func (co *Checkout) UseGateCaches() { co.view.Caches = co.Tree.GateCaches() }

// trySetup words a setup that does not pass as the gate's outcome.
func (co *Checkout) trySetup(ctx context.Context) job.Gate {
	if co.Plan.SetupCommand() != "" {
		co.Begin(job.SetupStep, "setup started", "command", co.Plan.SetupCommand())
	}
	outcome := co.Plan.TrySetup(ctx, co.SetupShell())
	outcome.Output = co.relative(outcome.Output)
	return outcome
}

// setUpForRound lets a coder start on a branch whose own commits have broken
// setup, since nobody else would mend that.
func (co *Checkout) setUpForRound(ctx context.Context) error {
	failure := co.SetUp(ctx)
	if failure == nil || co.Tree.Branch() == "" || ctx.Err() != nil {
		return failure
	}
	fork, err := co.Tree.Fork(ctx)
	if err != nil {
		return errors.Join(failure, err)
	}
	return co.inClone(ctx, fork, func(clone *Checkout) error { return clone.SetUp(ctx) })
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
	if co.Result.Gate.Verdict == job.GateNotFound {
		co.Log.Warn("found no gate, so nothing checked the work; set gate in .github/drover.yml")
	}
	hasBase, err := co.Tree.HasBase(ctx)
	if hasBase {
		co.Result.Gate.Base = co.Tree.Base()
	}
	return err
}

// relative has output read the same from any worktree.
func (co *Checkout) relative(output string) string {
	return strings.ReplaceAll(output, co.Tree.Dir(), ".")
}
