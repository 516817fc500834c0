package work

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
)

// A verdict belongs to a tree and its commands, so a runner remembers its passes.
// It forgets a failure: the cause may be the machine's, or chance.

// subject names what a plan's verdict on a commit is about. It is the same on every runner.
func (j *Job) subject(ctx context.Context, plan gate.Plan, commit job.SHA) (job.Fingerprint, error) {
	tree, err := j.Tree.TreeOf(ctx, commit)
	resolved := j.Order.Commands
	resolved.Setup = job.Command(plan.SetupCommand())
	resolved.Gate = job.Command(plan.GateCommand())
	return resolved.FingerprintOn(j.Repo.ID, tree), err
}

// recall returns the pass that a commit's files have had on this runner.
func (j *Job) recall(ctx context.Context, plan gate.Plan, commit job.SHA) (pass job.Gate, found bool, err error) {
	subject, err := j.subject(ctx, plan, commit)
	if err != nil {
		return job.Gate{}, false, err
	}
	pass, found = j.Host.Passes.Get(subject)
	if !found {
		return job.Gate{}, false, nil
	}
	j.Step("the gate has passed on these files before")
	pass, err = j.pinned(ctx, pass, commit)
	return pass, true, err
}

// RecallPass gives the result the pass that Head's files have had, if there is one. It needs no checkout.
func (j *Job) RecallPass(ctx context.Context) (found bool, err error) {
	pass, found, err := j.recall(ctx, j.CurrentPlan(), j.Tree.Head())
	if found {
		j.Result.Gate = pass
	}
	return found, err
}

// remember keeps the verdict on Head, if it is a pass.
func (co *Checkout) remember(ctx context.Context, judged job.Gate) error {
	if judged.Verdict != job.Passed {
		return nil
	}
	subject, err := co.subject(ctx, co.Plan, co.Tree.Head())
	if err == nil {
		co.Host.Passes.Add(subject, judged)
	}
	return err
}

// pinned has a verdict name the base, if the commit includes it.
func (j *Job) pinned(ctx context.Context, judged job.Gate, commit job.SHA) (job.Gate, error) {
	hasBase, err := j.Tree.HasBase(ctx, commit)
	if hasBase {
		judged.Base = j.Tree.Base()
	}
	return judged, err
}

// BasePass says where the base's files have passed the gate, as they have when a verified change was merged.
type BasePass struct {
	Subject           job.Fingerprint
	Here, OnAnyRunner bool
}

// PassOfBase looks the base's files up.
func (j *Job) PassOfBase(ctx context.Context) (BasePass, error) {
	subject, err := j.subject(ctx, j.CurrentPlan(), j.Tree.Base())
	return BasePass{Subject: subject, Here: j.Host.Passes.Contains(subject), OnAnyRunner: slices.Contains(j.Passes, subject)}, err
}

// ReportPass lets other runners know of the gate's pass on Head, if there is one.
func (j *Job) ReportPass(ctx context.Context) {
	if j.Result.Gate.Verdict != job.Passed {
		return
	}
	// An error costs them only a preflight, so it must not fail finished work.
	subject, err := j.subject(ctx, j.CurrentPlan(), j.Tree.Head())
	if err == nil && j.Host.Passes.Contains(subject) {
		j.Result.Passed = subject
	}
}
