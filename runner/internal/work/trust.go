package work

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
	"github.com/drover/drover/runner/internal/settings"
)

// RunOnBase is for setup and the gate in a new worktree of the base, where nothing
// runs afterwards. They are trusted, unless the base is a coder's branch.
func (co *Checkout) RunOnBase(ctx context.Context, run func(base *Checkout)) error {
	trusted, err := co.Tree.TrustedCommit(ctx)
	if err != nil {
		return err
	}
	if !co.Tree.HasOnly(trusted) {
		run(co)
		return context.Cause(ctx)
	}
	rest, err := co.takeInstall(ctx, trusted)
	if err != nil {
		return err
	}
	co.trustsServices = true
	co.asTrusted(ctx, func(base *Checkout) {
		var done bool
		done, err = base.finishInstall(ctx, rest)
		if done {
			base.Plan = base.Plan.WithSetup("")
		}
		if err == nil {
			run(base)
		}
		if !co.Unproved { // A proof goes on with the same services.
			co.services.Stop()
		}
	})
	if err != nil {
		return err
	}
	if ctx.Err() == nil {
		co.warden.Memory.Tried(co.warden.Base)
	}
	return context.Cause(ctx)
}

// asTrusted is the one place where children become trusted. The worktree and its
// caches must have nothing of a coder's. It shares what they cache, which may close the caches.
func (co *Checkout) asTrusted(ctx context.Context, run func(base *Checkout)) {
	base := *co
	base.view.Trust = sandbox.TrustedBase
	started := time.Now()
	run(&base)
	isClean := co.eraseSetupSecrets(started)
	if ctx.Err() == nil && isClean && co.mayShareCaches() {
		co.Tree.PublishCaches(ctx)
		co.view = co.view.WithoutCaches()
	}
}

// eraseSetupSecrets keeps what is granted to setup alone from the coder, where
// setup has saved it in a file such as .npmrc. It reports whether it could.
func (co *Checkout) eraseSetupSecrets(since time.Time) bool {
	var granted secret.Set
	granted.AddVariables(co.setupOnly.Env)
	granted.AddFiles(co.setupOnly.Files)
	inWorktree, worktreeErr := granted.EraseIn(co.Tree.Dir(), since)
	inCaches, cachesErr := granted.EraseIn(co.Tree.LayerDir(), since)
	for _, path := range append(inWorktree, inCaches...) {
		co.Step("erasing a secret that is granted to setup alone", "file", path)
	}
	err := errors.Join(worktreeErr, cachesErr)
	if err != nil {
		co.Note("Setup saved a secret that is granted to it alone, and the runner could not erase it: " + co.relative(err.Error()))
	}
	return err == nil
}

// mayShareCaches is false where a command that a coder worked out could outlast
// its refusal, or plant a program for a setup that has a grant.
func (co *Checkout) mayShareCaches() bool {
	byCoder := co.Plan.Offer() != ""
	return !co.Unproved && (!byCoder || co.setupOnly.IsEmpty())
}

// openCaches gives the worktree a private layer over the shared caches, unless it has one.
func (co *Checkout) openCaches(ctx context.Context) (err error) {
	if co.view.Caches == "" {
		co.view, err = co.Tree.OpenCaches(ctx, co.view, co.compartment())
	}
	return err
}

// renewCaches gives the worktree the shared caches as they are now, and nothing else.
func (co *Checkout) renewCaches(ctx context.Context) error {
	co.Tree.DiscardCaches()
	co.view = co.view.WithoutCaches()
	return co.openCaches(ctx)
}

// hasSetupGrant is false for a command that a coder wrote, which could hand the grant to the next coder.
func (co *Checkout) hasSetupGrant() bool { return !co.setupOnly.IsEmpty() && !co.Plan.HasCodersSetup() }

// SetupShell runs commands as setup is run. Only on the trusted base does it have setup's own grant.
func (co *Checkout) SetupShell() gate.Shell {
	if co.view.Trust == sandbox.TrustedBase && co.hasSetupGrant() {
		return co.shell(co.Order.Commands.SetupTimeout, co.setupOnly)
	}
	return co.ungrantedSetupShell()
}

func (co *Checkout) ungrantedSetupShell() gate.Shell {
	return co.shell(co.Order.Commands.SetupTimeout, settings.Access{})
}
