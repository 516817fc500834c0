package runner

import (
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/workspace"
)

// bench is a worktree that has been set up, with the repository's commands.
type bench struct {
	tree  *workspace.Tree
	plan  gate.Plan
	shell gate.Shell
}

// build turns a brief into a commit on the card's branch. It pushes whatever
// the gate says: the verdict is the service's to act on.
func (a *attempt) build(ctx context.Context) error {
	tree, err := a.checkout(ctx)
	if err != nil {
		return err
	}
	defer tree.Close(ctx)
	a.result.Base = tree.Base()

	b, err := a.setUp(ctx, tree)
	if err != nil {
		return err
	}
	task := prompt.Build{Repo: a.Repo.Name, Brief: a.Order.Brief, Gate: b.plan.GateCommand(), Resumed: tree.OnGitHub()}
	if err := a.code(ctx, tree, task.String()); err != nil {
		return err
	}
	if err := a.commitAndJudge(ctx, b); err != nil {
		return err
	}
	if err := a.push(ctx, tree); err != nil {
		return err
	}
	a.result.Head = tree.Head()
	return nil
}

func (a *attempt) setUp(ctx context.Context, tree *workspace.Tree) (bench, error) {
	base, err := tree.TopFiles(ctx, tree.Base(), gate.Sources())
	if err != nil {
		return bench{}, err
	}
	b := bench{
		tree:  tree,
		plan:  gate.Resolve(a.Order.Commands, base),
		shell: gate.Shell{Dir: tree.Dir(), Env: process.Environment(), Timeout: commandTimeout},
	}
	return b, b.plan.Setup(ctx, b.shell)
}

// code has the next coder work on task. The coder and all that it started have
// ended by the time it returns, so the files hold still.
func (a *attempt) code(ctx context.Context, tree *workspace.Tree, task string) error {
	if err := tree.BeginEditing(ctx); err != nil {
		return err
	}
	config, agent := a.runner.config, a.runner.coders.Next()
	a.result.Coder = agent.Name
	a.log.Info("coder started", "coder", agent.Name, "dir", tree.Dir())
	session, err := agent.Open(ctx, coder.Options{
		Dir: tree.Dir(), Env: process.Environment(config.CoderEnv...), Timeout: config.Timeout, IdleTimeout: config.IdleTimeout, Log: a.log,
	})
	if err != nil {
		return err
	}
	defer session.Close()
	reply, err := session.Prompt(ctx, task)
	a.result.Summary = prompt.Summary(reply)
	a.result.Usage = a.result.Usage.Plus(session.Usage())
	return err
}

// commitAndJudge commits before the gate runs, so that the gate's leftovers
// stay out. It looks for a diff before formatting too, because a formatter's
// edits alone are no work.
func (a *attempt) commitAndJudge(ctx context.Context, b bench) error {
	if err := a.requireDiff(b.tree.Collect(ctx)); err != nil {
		return err
	}
	unformatted := b.plan.Format(ctx, b.shell)
	if err := a.requireDiff(b.tree.CollectEdits(ctx)); err != nil {
		return err
	}
	if err := b.tree.Commit(ctx, prompt.CommitMessage(a.Order.Brief)); err != nil {
		return err
	}
	head, err := b.tree.TopFiles(ctx, b.tree.Head(), gate.Sources())
	if err != nil {
		return err
	}
	if a.result.Gate, err = b.plan.Judge(ctx, b.shell, head); err != nil {
		return err
	}
	if unformatted != nil {
		a.log.Warn("the work is not formatted", "error", unformatted)
		a.result.Gate = gate.WithNote(a.result.Gate, unformatted.Error())
	}
	if a.result.Gate.Verdict == job.GateNotFound {
		a.log.Warn("found no gate, so nothing checked the work; set gate in .github/drover.yml")
	}
	return nil
}

// requireDiff passes on the coder's words, which often say what went wrong.
func (a *attempt) requireDiff(differs bool, err error) error {
	if err != nil || differs {
		return err
	}
	return &job.Failure{
		Class:  job.NoDiff,
		Reason: "the coder " + a.result.Coder + " finished without changing anything",
		Output: process.Last(a.result.Summary, job.MaxOutput),
	}
}
