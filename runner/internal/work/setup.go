package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/runner/internal/gate"
)

// SetUp runs the repository's setup, and starts its services. It comes first in a worktree.
func (co *Checkout) SetUp(ctx context.Context) error {
	var failure error
	err := co.install(ctx, func(shell gate.Shell) { failure = co.Plan.Setup(ctx, shell) })
	if err := errors.Join(err, failure); err != nil {
		return err
	}
	return co.services.Start(ctx)
}

// trySetup words a setup that does not pass as the gate's outcome.
func (co *Checkout) trySetup(ctx context.Context) (job.Gate, error) {
	outcome := job.Gate{Verdict: job.Passed}
	err := co.install(ctx, func(shell gate.Shell) { outcome = co.Plan.TrySetup(ctx, shell) })
	if err != nil && AsFailure(err).Class == job.SetupFailed {
		untried := job.Gate{Verdict: job.NoVerdict, Command: co.Plan.SetupCommand()}
		return gate.WithNote(untried, "There is no verdict, because "+AsFailure(err).Reason+"."), nil
	}
	if err == nil && outcome.Verdict == job.Passed {
		outcome = co.services.TryStart(ctx)
	}
	outcome.Output = co.relative(outcome.Output)
	return outcome, err
}

// install calls setup, unless the shared install stands in for it. Only the
// trusted base gets what is granted to setup alone. So where there is such a grant,
// the base is set up first, and the work's own setup finds the private packages installed.
func (co *Checkout) install(ctx context.Context, setup func(gate.Shell)) error {
	if co.Plan.SetupCommand() == "" {
		return nil
	}
	co.Begin(job.SetupStep, "setup started", "command", co.Plan.SetupCommand())
	trusted, err := co.Tree.TrustedCommit(ctx)
	if err != nil {
		return err
	}
	rest, err := co.takeInstall(ctx, trusted)
	if err != nil || rest != nil && rest.SetupCommand() == "" {
		return err
	}
	if co.Tree.HasOnly(trusted) {
		co.asTrusted(ctx, func(base *Checkout) {
			var done bool
			done, err = base.finishInstall(ctx, rest)
			if err == nil && !done {
				setup(base.SetupShell())
			}
		})
		return cmp.Or(err, co.openCaches(ctx))
	}
	if done, err := co.finishInstall(ctx, rest); err != nil || done {
		return err
	}
	if trusted != "" && co.hasSetupGrant() {
		complete, err := co.installFromBase(ctx, trusted)
		if err != nil || complete {
			return err
		}
	}
	setup(co.SetupShell())
	return nil
}

// installFromBase runs setup on a trusted commit, and then puts the work's files
// back. That completes the installation if setup cannot run without its grant.
func (co *Checkout) installFromBase(ctx context.Context, trusted job.SHA) (complete bool, err error) {
	co.Step("setting up the base first, with what is granted to setup", "base", trusted.Short())
	if err := co.renewCaches(ctx); err != nil { // The work's scripts may have run.
		return false, err
	}
	retry := func(step func() error) error { return co.Host.Service.Retry(ctx, co.Attempt, step) }
	if err := retry(func() error { return co.Tree.Rewind(ctx, co.checkoutRemote(), trusted) }); err != nil {
		return false, err
	}
	reads, err := co.Tree.WatchChangedFiles(ctx, trusted)
	if err != nil {
		return false, err
	}
	var needsGrant bool
	co.asTrusted(ctx, func(base *Checkout) { needsGrant = base.setUpWithGrant(ctx, trusted) })
	co.services.Stop() // Nothing may run in the worktree while its files are replaced.
	changedInput := reads.First()
	if err := retry(func() error { return co.Tree.Advance(ctx, co.checkoutRemote()) }); err != nil {
		return false, err
	}
	if err := co.openCaches(ctx); err != nil || !needsGrant {
		return false, err
	}
	if changedInput != "" {
		return false, &job.Failure{Class: job.SetupFailed, Reason: fmt.Sprintf(
			"setup fails without what is granted to it alone, and no such grant is given to %s, which the work changes and setup may read; "+
				"merge the change by hand, or let setup pass without its login once the packages are installed", markdown.Code(changedInput))}
	}
	co.Note("Setup fails without what is granted to it alone, so it ran on the base and not on this work. It read no file that the work changes.")
	return true, nil
}

// setUpWithGrant reports whether setup passes with its grant, and needs that even
// when everything is installed. Most package managers then ask no registry.
func (co *Checkout) setUpWithGrant(ctx context.Context, commit job.SHA) (needsGrant bool) {
	if co.Plan.Setup(ctx, co.SetupShell()) != nil {
		return false // The work's own setup then tells what is wrong, or has mended it.
	}
	known := string(commit) + co.Plan.SetupCommand()
	if co.Host.RepeatableSetups.Contains(known) {
		return false
	}
	co.Step("trying whether setup can run again without its grant")
	if co.Plan.Setup(ctx, co.ungrantedSetupShell()) == nil {
		co.Host.RepeatableSetups.Add(known, struct{}{})
		return false
	}
	return co.Plan.Setup(ctx, co.SetupShell()) == nil // The failure may have removed what was installed.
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
