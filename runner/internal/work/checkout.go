package work

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/workspace"
)

// commandTimeout bounds each of setup, format and the gate, unless the order does.
const commandTimeout = 10 * time.Minute

// Checkout is a worktree that has its files, with the repository's commands.
type Checkout struct {
	*Job
	// Tree is the job's own worktree, or a further one of the job.
	Tree *workspace.Tree
	Plan gate.Plan
	// Unproved says that Plan has commands that a coder has only proposed.
	Unproved bool
	// view and env are what every child of the job gets.
	view sandbox.View
	env  []string
	// setupOnly is what setup gets besides.
	setupOnly settings.Access
	// readOnly has coders refused every edit.
	readOnly bool
	services *gate.Services
	// trustsServices says that they start and end on the trusted base.
	trustsServices bool
}

// CheckOut gives a worktree its files, with the commands that the base has.
func (j *Job) CheckOut(ctx context.Context, tree *workspace.Tree) (*Checkout, error) {
	return j.CheckOutWith(ctx, tree, j.CurrentPlan())
}

// CheckOutWith is CheckOut with the given commands.
func (j *Job) CheckOutWith(ctx context.Context, tree *workspace.Tree, plan gate.Plan) (*Checkout, error) {
	tree.DiscardCaches() // They belong to the files that were there.
	var notes []string
	var writing errgroup.Group
	writing.Go(func() error {
		return j.Host.Service.Retry(ctx, j.Attempt, func() (err error) {
			notes, err = tree.Checkout(ctx, j.checkoutRemote())
			return err
		})
	})
	co, err := j.equip(ctx, tree, plan)
	err = cmp.Or(writing.Wait(), err)
	j.Note(notes...)
	return co, err
}

// equip gives a worktree its network, tools and caches. They need none of its files.
func (j *Job) equip(ctx context.Context, tree *workspace.Tree, plan gate.Plan) (*Checkout, error) {
	granted, setupOnly := j.granted()
	co := &Checkout{Job: j, Tree: tree, Plan: plan, setupOnly: setupOnly}
	view, err := co.connect(ctx, tree.View())
	if err != nil {
		return nil, err
	}
	co.view, co.env = j.Host.Equip(view, granted)
	co.view.Network = j.grantedHosts(co.view.Network)
	co.view.Limits = j.limits
	co.env = append(co.env, co.services.Env()...)
	j.limits.AddFolder(tree.Size)
	return co, co.openCaches(ctx)
}

// PrepareToTry is for a coder whose edits are discarded, and who can do without setup.
func (j *Job) PrepareToTry(ctx context.Context, role string) (*Checkout, error) {
	co, err := j.CheckOut(ctx, j.Tree)
	if err != nil {
		return nil, err
	}
	err = co.SetUp(ctx)
	if err != nil && ctx.Err() == nil {
		j.Note("Setup failed, so the " + role + " may have been unable to run the code.")
	}
	return co, context.Cause(ctx)
}

// GateShell runs commands as the gate is run.
func (co *Checkout) GateShell() gate.Shell {
	return co.shell(co.Order.Commands.GateTimeout, settings.Access{})
}

func (co *Checkout) shell(timeout job.Seconds, extra settings.Access) gate.Shell {
	view := co.view.Plus(extra.Files, nil)
	view.Network = view.Network.Plus(extra.Hosts...)
	return gate.Shell{
		Dir: co.Tree.Dir(), Env: slices.Concat(co.env, extra.Env), Start: co.Host.Sandbox.Starter(view), Services: co.services,
		Timeout: cmp.Or(timeout.Duration(), commandTimeout), Secrets: co.Host.Secrets,
		Watch: func() io.WriteCloser { return co.Transcript.Output(co.Record) },
	}
}

// Resume puts an earlier attempt's work back, and returns what a prompt is made from.
func (co *Checkout) Resume(ctx context.Context) (prompt.Task, error) {
	resumed, err := co.Tree.Resume(ctx)
	if resumed {
		co.Step("continuing from an earlier attempt's work")
	}
	return prompt.Task{Repo: co.Repo.Name, Order: co.Order, Gate: co.Plan.GateCommand(), Resumed: resumed, Lessons: co.Lessons, Subjects: co.Base.style.Subjects}, err
}

// ReadOnlyCheckout is the worktree for coders that only read. It needs no setup.
func (j *Job) ReadOnlyCheckout(ctx context.Context) (*Checkout, error) {
	co, err := j.CheckOut(ctx, j.Tree)
	if err != nil {
		return nil, err
	}
	co.readOnly = true
	co.view.Read = append(co.view.Read, j.Tree.Dir())
	co.view.Write = slices.DeleteFunc(co.view.Write, func(path string) bool { return path == j.Tree.Dir() })
	return co, nil
}

// PrepareToEdit sets the job's worktree up, with any earlier attempt's work in it.
func (j *Job) PrepareToEdit(ctx context.Context) (*Checkout, prompt.Task, error) {
	if err := j.Tree.PlanResume(ctx); err != nil {
		return nil, prompt.Task{}, err
	}
	co, err := j.CheckOut(ctx, j.Tree)
	if err != nil {
		return nil, prompt.Task{}, err
	}
	if err := co.setUpForRound(ctx); err != nil {
		return nil, prompt.Task{}, err
	}
	task, err := co.Resume(ctx)
	return co, task, err
}
