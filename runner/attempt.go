package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/workspace"
)

// kinds are the jobs that a runner can do. Each fills in the attempt's result
// as it goes, so that a failure still reports what was spent.
var kinds = map[job.Kind]func(*attempt, context.Context) error{
	job.Build: (*attempt).build,
}

// lastCall is how long a runner that is shutting down tries to report a result.
const lastCall = 2 * time.Second

// attempt is one claimed job on its way to a result.
type attempt struct {
	job.Assignment
	runner *runner
	log    *slog.Logger
	result job.Result
}

// work does a job under its lease, and reports the result. A job that is cut
// short reports nothing: either the service stopped it, or it is offered again.
func (r *runner) work(ctx context.Context, assignment job.Assignment) {
	a := &attempt{Assignment: assignment, runner: r, log: r.config.Log.With(
		"repo", assignment.Repo.Name, "issue", assignment.Order.Brief.Issue, "job", assignment.Attempt.Job, "attempt", assignment.Attempt.Number)}
	leased, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(r.service.Hold(leased, a.Attempt)) }()

	a.log.Info("job started", "kind", a.Order.Kind)
	began := time.Now()
	err := a.do(leased)
	a.result.Usage.Seconds = time.Since(began).Seconds()
	switch {
	case err == nil:
		a.log.Info("job finished", "head", a.result.Head.Short(), "gate", a.result.Gate.Verdict)
	case leased.Err() != nil:
		a.log.Info("job stopped", "why", context.Cause(leased))
		return
	default:
		a.result.Failure = asFailure(err)
		a.log.Warn("job failed", "class", a.result.Failure.Class, "reason", a.result.Failure.Reason)
	}
	a.report(ctx)
}

func (a *attempt) do(ctx context.Context) error {
	do, known := kinds[a.Order.Kind]
	if !known {
		return fmt.Errorf("it does not know jobs of kind %q, and needs an upgrade", a.Order.Kind)
	}
	return do(a, ctx)
}

func (a *attempt) report(ctx context.Context) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastCall, cancel) })()
	if err := a.runner.service.Report(lingering, a.Attempt, a.result); err != nil {
		a.log.Warn("the result was not delivered", "error", err)
	}
}

// asFailure takes any error without a class for a fault of the infrastructure.
func asFailure(err error) *job.Failure {
	if failure, ok := errors.AsType[*job.Failure](err); ok {
		return failure
	}
	reason, output, _ := strings.Cut(err.Error(), "\n")
	return &job.Failure{Class: job.Infrastructure, Reason: "the runner failed: " + reason, Output: process.Last(output, job.MaxOutput)}
}

func (a *attempt) checkout(ctx context.Context) (tree *workspace.Tree, err error) {
	err = a.runner.service.Retry(ctx, a.Attempt, func() error {
		tree, err = a.runner.workspace.Checkout(ctx, a.Assignment, a.credential, a.log)
		return err
	})
	return tree, err
}

func (a *attempt) push(ctx context.Context, tree *workspace.Tree) error {
	url, token := a.runner.service.Relay(a.Attempt)
	return a.runner.service.Retry(ctx, a.Attempt, func() error {
		return tree.Push(ctx, workspace.Relay{URL: url, Token: token}, a.credential)
	})
}

func (a *attempt) credential(ctx context.Context) (job.Credential, error) {
	return a.runner.service.Credential(ctx, a.Attempt)
}
