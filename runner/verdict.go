package runner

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
func (b *bench) judgeCommit(ctx context.Context) error {
	if b.plan.GateCommand() == "" {
		return b.runGate(ctx) // It runs nothing, and says why.
	}
	err := b.inClone(ctx, b.tree.Head(), func(clone *bench) error {
		// The commit's install scripts are the coder's, so they get nothing that is granted to setup alone.
		clone.setupOnly = settings.Access{}
		b.result.Gate = clone.trySetup(ctx)
		if b.result.Gate.Verdict != job.Passed {
			b.step("gate finished", "verdict", b.result.Gate.Verdict)
			return context.Cause(ctx)
		}
		return clone.runGate(ctx)
	})
	grant := b.setupGrant()
	hasGrant := len(grant.Env)+len(grant.Files) > 0
	if err == nil && hasGrant && b.result.Gate.Verdict != job.Passed {
		return b.judgeOnEarlierSetup(ctx)
	}
	return err
}

// judgeOnEarlierSetup is for a setup that may have missed its grant. It runs with
// that on the commit that the job began with, and the clone then moves on to Head.
func (b *bench) judgeOnEarlierSetup(ctx context.Context) error {
	head := b.tree.Head()
	err := b.inClone(ctx, b.tree.Start(), func(clone *bench) error {
		broken := clone.setUp(ctx)
		if broken != nil { // The branch's earlier commits may be the cause, so the first verdict stands.
			return context.Cause(ctx)
		}
		shell := clone.gateShell()
		output := process.NewTail(job.MaxOutput)
		reset := process.Command{Args: []string{"git", "reset", "--quiet", "--hard", string(head)}, Dir: shell.Dir, Env: shell.Env, Stderr: output}
		if err := shell.Start.Run(ctx, reset); err != nil {
			return fmt.Errorf("check the commit out for the gate: %w\n%s", err, output)
		}
		clone.tree.MovedTo(head)
		return clone.runGate(ctx)
	})
	b.result.Gate.Base = "" // The commit's own setup is untried, so this verdict alone merges nothing.
	return err
}

// inClone calls use with a further worktree of the job, which stands on a commit.
func (b *bench) inClone(ctx context.Context, commit job.SHA, use func(*bench) error) error {
	tree, err := b.tree.Spare(commit)
	if err != nil {
		return err
	}
	defer tree.Remove(ctx)
	clone, err := b.checkoutWith(ctx, tree, b.plan)
	if err != nil {
		return err
	}
	clone.useGateCaches()
	return use(clone)
}

// useGateCaches keeps what a coder has installed, such as a gem, out of a verdict.
func (b *bench) useGateCaches() { b.view.Caches = b.tree.GateCaches() }

// trySetup words a setup that does not pass as the gate's outcome.
func (b *bench) trySetup(ctx context.Context) job.Gate {
	if b.plan.SetupCommand() != "" {
		b.begin(job.SetupStep, "setup started", "command", b.plan.SetupCommand())
	}
	outcome := b.plan.TrySetup(ctx, b.setupShell())
	outcome.Output = b.relative(outcome.Output)
	return outcome
}

// setUpForRound lets a coder start on a branch whose own commits have broken
// setup, since nobody else would mend that.
func (b *bench) setUpForRound(ctx context.Context) error {
	failure := b.setUp(ctx)
	if failure == nil || b.tree.Branch() == "" || ctx.Err() != nil {
		return failure
	}
	fork, err := b.tree.Fork(ctx)
	if err != nil {
		return errors.Join(failure, err)
	}
	return b.inClone(ctx, fork, func(clone *bench) error { return clone.setUp(ctx) })
}

// runGate judges Head, in a worktree that is set up and that no coder has touched.
func (b *bench) runGate(ctx context.Context) error {
	head, err := commitFiles(ctx, b.tree, b.tree.Head())
	if err != nil {
		return err
	}
	if b.gateTurn.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer b.gateTurn.Release(1)
	if b.plan.GateCommand() != "" {
		b.begin(job.GateStep, "gate started", "command", b.plan.GateCommand())
	}
	b.result.Gate, err = b.plan.Judge(ctx, b.gateShell(), head)
	if err != nil {
		return err
	}
	b.result.Gate.Output = b.relative(b.result.Gate.Output)
	b.step("gate finished", "verdict", b.result.Gate.Verdict)
	if b.result.Gate.Verdict == job.GateNotFound {
		b.log.Warn("found no gate, so nothing checked the work; set gate in .github/drover.yml")
	}
	hasBase, err := b.tree.HasBase(ctx)
	if hasBase {
		b.result.Gate.Base = b.tree.Base()
	}
	return err
}

// relative has output read the same from any worktree.
func (b *bench) relative(output string) string { return strings.ReplaceAll(output, b.tree.Dir(), ".") }
