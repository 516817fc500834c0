package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/transcript"
	"github.com/drover/drover/runner/internal/workspace"
)

// flow is the work of an attempt. It fills in the result as it goes, so that a
// failure still reports what was spent.
type flow func(*attempt, context.Context) error

// kinds are the jobs that a runner can do. Each starts with its commits fetched.
var kinds = map[job.Kind]flow{
	job.Build:     (*attempt).build,
	job.Fix:       (*attempt).fix,
	job.Resolve:   (*attempt).resolve,
	job.Review:    (*attempt).review,
	job.Verify:    (*attempt).verify,
	job.Preflight: (*attempt).preflight,
	job.Task:      (*attempt).task,
	job.Plan:      (*attempt).plan,
	job.Refine:    (*attempt).refine,
	job.Onboard:   (*attempt).onboard,
	job.Teach:     (*attempt).teach,
	job.Trial:     (*attempt).trial,
}

// lastCall is how long a runner that is shutting down tries to hand its work in.
const lastCall = 10 * time.Second

// attempt is one claimed job on its way to a result.
type attempt struct {
	job.Assignment
	runner     *runner
	log        *slog.Logger
	transcript *transcript.Recorder
	// record adds to the transcript.
	record func(job.EntryKind, string)
	meter  *meter
	// tree is nil until the job has fetched.
	tree   *workspace.Tree
	result job.Result
	// base is read once the job has fetched.
	base baseFacts
	// sessions counts the open ones, which share a seat.
	sessions int
	// gateTurn has the job's candidates run their tests one at a time, since tests
	// may share a port or a database.
	gateTurn    *semaphore.Weighted
	attachments *attachments
	// spares are the candidates whose worktrees are still there.
	spares []*attempt
}

func (r *runner) newAttempt(assignment job.Assignment) *attempt {
	a := &attempt{
		Assignment: assignment, runner: r, transcript: transcript.New(&r.secrets), log: r.logOf(assignment),
		meter: &meter{began: time.Now()}, gateTurn: semaphore.NewWeighted(1), attachments: &attachments{},
	}
	a.record = a.transcript.Add
	return a
}

// aside returns a part of the attempt that can run beside others. It has no worktree yet.
func (a *attempt) aside(label string) *attempt {
	return &attempt{
		Assignment: a.Assignment, runner: a.runner, record: a.transcript.Voice(label).Add, log: a.log.With("as", label),
		transcript: a.transcript, meter: a.meter, gateTurn: a.gateTurn, attachments: a.attachments, base: a.base,
	}
}

// logOf names the card on every line. A preflight has only a repository.
func (r *runner) logOf(a job.Assignment) *slog.Logger {
	subject := slog.String("card", fmt.Sprintf("%s#%d", a.Repo.Name, a.Order.Brief.Issue))
	if a.Order.Brief.Issue == 0 {
		subject = slog.String("repo", a.Repo.Name)
	}
	return r.config.Log.With(subject).With("job", a.Attempt.Job, "attempt", a.Attempt.Number)
}

// run does the work under the attempt's lease, saves what was not published, and
// reports. A job that is cut short reports nothing: either the service stopped
// it, or it is offered again.
func (a *attempt) run(ctx context.Context, work flow) {
	closing, cancel := outlasting(ctx, lastCall)
	defer cancel()
	leased, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(a.runner.service.Hold(leased, a.Attempt, a.meter.read)) }()
	endTranscript := func() {}
	if a.tree == nil { // The transcript of a recovered attempt ended with the last run.
		endTranscript = a.streamTranscript(closing)
	}

	err := work(a, leased)
	if err != nil && leased.Err() != nil {
		a.step("job stopped", "why", context.Cause(leased))
		shutdown := ctx.Err() != nil
		dispose := a.secure(closing, shutdown)
		a.tellUsage(closing)
		endTranscript()
		if shutdown && a.tree != nil && a.tree.Finished() != nil {
			dispose = a.tree.Leave
		}
		dispose()
		return
	}
	if a.result.Usage.Seconds == 0 {
		a.result.Usage.Seconds = a.meter.seconds()
	}
	if err != nil {
		a.result.Head, a.result.Failure = "", asFailure(err)
		a.step("job failed", "class", a.result.Failure.Class, "reason", a.result.Failure.Reason)
	} else {
		a.step("job finished", "head", a.result.Head.Short(), "gate", a.result.Gate.Verdict)
	}
	dispose := a.secure(closing, a.isFailure(job.Unavailable, job.Infrastructure))
	endTranscript()
	if !a.report(closing) && a.tree != nil && a.tree.Finished() != nil {
		dispose = a.tree.Leave
	}
	dispose()
}

func (a *attempt) do(ctx context.Context) error {
	a.step("job started", "kind", a.Order.Kind)
	work, known := kinds[a.Order.Kind]
	if !known {
		return fmt.Errorf("it does not know jobs of kind %q, and needs an upgrade", a.Order.Kind)
	}
	if err := a.runner.service.Retry(ctx, a.Attempt, func() (err error) {
		a.tree, err = a.runner.workspace.Fetch(ctx, a.Assignment, a.remote(), a.log)
		return err
	}); err != nil {
		return err
	}
	a.result.Base = a.tree.Base()
	if err := a.readBase(ctx); err != nil {
		return err
	}
	return work(a, ctx)
}

// publish first notes the result beside the worktree, where it outlasts an
// outage of the service and a restart of the runner.
func (a *attempt) publish(ctx context.Context) error {
	a.result.Head = a.tree.Head()
	if err := a.reportMessage(ctx); err != nil {
		return err
	}
	a.result.Usage.Seconds = a.meter.seconds()
	if err := a.tree.Finish(a.result); err != nil {
		return err
	}
	return a.push(ctx)
}

func (a *attempt) push(ctx context.Context) error {
	err := a.runner.service.Retry(ctx, a.Attempt, func() error { return a.tree.Publish(ctx, a.remote()) })
	if head := a.tree.Head(); err == nil && head != a.result.Head {
		a.result.Notes = append(a.result.Notes, fmt.Sprintf("The base's workflows changed during the build, and GitHub took the branch only with them. The gate ran on %s, before they were taken in.", a.result.Head.Short()))
		a.result.Head = head
	}
	return err
}

// report returns false if the runner stopped before the service had answered.
func (a *attempt) report(ctx context.Context) (answered bool) {
	if failure := a.result.Failure; failure != nil {
		redact := a.runner.secrets.Redact
		failure.Reason, failure.Output = redact(failure.Reason), process.Last(redact(failure.Output), job.MaxOutput)
	}
	err := a.runner.service.Report(ctx, a.Attempt, a.result)
	if err != nil {
		a.log.Warn("the result was not delivered", "error", err)
		a.tellUsage(ctx)
	}
	return err == nil || ctx.Err() == nil
}

// tellUsage tells the service what was spent since the last renewal, which no result will.
func (a *attempt) tellUsage(ctx context.Context) {
	if err := a.runner.service.Settle(ctx, a.Attempt, a.meter.read()); err != nil {
		a.log.Warn("the last of the job's cost was not delivered", "error", err)
	}
}

func (a *attempt) isFailure(classes ...job.FailureClass) bool {
	return a.result.Failure != nil && slices.Contains(classes, a.result.Failure.Class)
}

// asFailure takes any error without a class for a fault of the infrastructure.
func asFailure(err error) *job.Failure {
	if failure, ok := errors.AsType[*job.Failure](err); ok {
		return failure
	}
	reason, output, _ := strings.Cut(err.Error(), "\n")
	return &job.Failure{Class: job.Infrastructure, Reason: "the runner failed: " + reason, Output: output}
}

func (a *attempt) remote() workspace.Remote {
	relay, token := a.runner.service.Relay(a.Attempt)
	return workspace.Remote{Relay: relay, Token: token, Credential: func(ctx context.Context) (job.Credential, error) {
		return a.runner.service.Credential(ctx, a.Attempt)
	}}
}
