package runner

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/workspace"
)

// commandTimeout bounds each of setup, format and the gate, unless the order does.
const commandTimeout = 10 * time.Minute

// bench is a worktree that has its files, with the repository's commands.
type bench struct {
	*attempt
	// tree is the attempt's own, or that of its preflight.
	tree *workspace.Tree
	plan gate.Plan
	// view and env are what every child of the job gets.
	view sandbox.View
	env  []string
	// setupOnly is what setup gets besides.
	setupOnly settings.Access
	// readOnly has coders refused every edit.
	readOnly bool
}

// checkout gives a worktree its files, and works the commands out from the base.
func (a *attempt) checkout(ctx context.Context, tree *workspace.Tree) (*bench, error) {
	return a.checkoutWith(ctx, tree, a.currentPlan())
}

func (a *attempt) checkoutWith(ctx context.Context, tree *workspace.Tree, plan gate.Plan) (*bench, error) {
	if err := a.runner.service.Retry(ctx, a.Attempt, func() error {
		notes, err := tree.Checkout(ctx, a.remote())
		a.note(notes...)
		return err
	}); err != nil {
		return nil, err
	}
	granted, setupOnly := a.runner.currentSettings().Granted(a.Repo.Name)
	view, env := a.runner.equip(tree.View(), granted)
	return &bench{attempt: a, tree: tree, plan: plan, setupOnly: setupOnly, view: view, env: env}, nil
}

// prepareToTry is for a coder whose edits are discarded, and who can do without setup.
func (a *attempt) prepareToTry(ctx context.Context, role string) (*bench, error) {
	b, err := a.checkout(ctx, a.tree)
	if err != nil {
		return nil, err
	}
	if b.setUp(ctx) != nil && ctx.Err() == nil {
		a.note("Setup failed, so the " + role + " may have been unable to run the code.")
	}
	return b, context.Cause(ctx)
}

func (b *bench) setUp(ctx context.Context) error {
	if b.plan.SetupCommand() != "" {
		b.begin(job.SetupStep, "setup started", "command", b.plan.SetupCommand())
	}
	return b.plan.Setup(ctx, b.setupShell())
}

func (b *bench) setupShell() gate.Shell {
	return b.shell(b.Order.Commands.SetupTimeout, b.setupGrant())
}

// setupGrant is empty for a command that a coder wrote, which could hand it to the next coder.
func (b *bench) setupGrant() settings.Access {
	if b.plan.HasCodersSetup() {
		return settings.Access{}
	}
	return b.setupOnly
}

func (b *bench) gateShell() gate.Shell {
	return b.shell(b.Order.Commands.GateTimeout, settings.Access{})
}

func (b *bench) shell(timeout job.Seconds, extra settings.Access) gate.Shell {
	return gate.Shell{
		Dir: b.tree.Dir(), Env: slices.Concat(b.env, extra.Env), Start: b.runner.sandbox.Starter(b.view.Plus(extra.Files, nil)),
		Timeout: cmp.Or(timeout.Duration(), commandTimeout), Secrets: &b.runner.secrets,
		Watch: func() io.WriteCloser { return b.transcript.Output(b.record) },
	}
}

// resume puts an earlier attempt's work back, and returns what a prompt is made from.
func (b *bench) resume(ctx context.Context) (prompt.Task, error) {
	resumed, err := b.tree.Resume(ctx)
	if resumed {
		b.step("continuing from an earlier attempt's work")
	}
	return prompt.Task{Repo: b.Repo.Name, Order: b.Order, Gate: b.plan.GateCommand(), Resumed: resumed, Lessons: b.Lessons, Subjects: b.base.style.Subjects}, err
}

// readingRoom is the worktree for coders that only read. It needs no setup.
func (a *attempt) readingRoom(ctx context.Context) (*bench, error) {
	b, err := a.checkout(ctx, a.tree)
	if err != nil {
		return nil, err
	}
	b.readOnly = true
	b.view.Read, b.view.Write = append(b.view.Read, a.tree.Dir()), slices.DeleteFunc(b.view.Write, func(path string) bool { return path == a.tree.Dir() })
	return b, nil
}

func (a *attempt) prepareToEdit(ctx context.Context) (*bench, prompt.Task, error) {
	if err := a.tree.PlanResume(ctx); err != nil {
		return nil, prompt.Task{}, err
	}
	b, err := a.checkout(ctx, a.tree)
	if err != nil {
		return nil, prompt.Task{}, err
	}
	if err := b.setUpForRound(ctx); err != nil {
		return nil, prompt.Task{}, err
	}
	task, err := b.resume(ctx)
	return b, task, err
}
