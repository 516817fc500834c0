// Package work has the steps that the kinds of job share: checking out, setting
// up, talking to a coder, running the gate, and saving and publishing the work.
package work

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/host"
	"github.com/drover/drover/runner/internal/limit"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/transcript"
	"github.com/drover/drover/runner/internal/workspace"
)

// Job is one attempt at a claimed job, on its way to a result.
type Job struct {
	job.Assignment
	Host       *host.Host
	Log        *slog.Logger
	Transcript *transcript.Recorder
	// Record adds to the transcript.
	Record func(job.EntryKind, string)
	Meter  *Meter
	// Tree is nil, and Base is empty, until the job has fetched.
	Tree   *workspace.Tree
	Base   BaseFacts
	Result job.Result
	// Spares are the job's children whose worktrees are still there.
	Spares []*Job

	// sessions counts the open sessions, which share a seat.
	sessions int
	// gateTurn has the job's candidates run their tests one at a time, since tests
	// may share a port or a database.
	gateTurn *semaphore.Weighted
	// trialTurn takes its place for the runs of proofs, where nothing can be shared.
	trialTurn *semaphore.Weighted
	// within is the step that all of a child's steps count as, if it is set.
	within      job.Step
	attachments *attachments
	// siblings is nil until the job has fetched.
	siblings   *siblings
	steering   *steering
	limits     *limit.Watcher
	coldCaches *atomic.Bool
	// warden is nil until GuardNetwork.
	warden *network.Warden
}

// New returns a job that has not begun.
func New(h *host.Host, assignment job.Assignment) *Job {
	recorder := transcript.New(h.Secrets)
	return &Job{
		Assignment: assignment, Host: h, Log: h.LogOf(assignment), Transcript: recorder, Record: recorder.Add,
		Meter: &Meter{began: time.Now()}, gateTurn: semaphore.NewWeighted(1), attachments: &attachments{}, steering: newSteering(assignment.Order.Steering),
		limits: limit.NewWatcher(h.Limits, h.Dir), coldCaches: &atomic.Bool{}, trialTurn: semaphore.NewWeighted(trialsAtOnce),
	}
}

// Child returns a part of the job that can run beside others. It has no worktree yet.
func (j *Job) Child(label string) *Job {
	return &Job{
		Assignment: j.Assignment, Host: j.Host, Record: j.Transcript.Voice(label).Add, Log: j.Log.With("as", label),
		Transcript: j.Transcript, Meter: j.Meter, gateTurn: j.gateTurn, attachments: j.attachments, Base: j.Base,
		limits: j.limits, coldCaches: j.coldCaches, warden: j.warden, steering: j.steering, trialTurn: j.trialTurn, siblings: j.siblings,
	}
}

// ForgetCard leaves a child with nothing of the card, such as its text or its attachments.
func (j *Job) ForgetCard() {
	j.Order = job.Order{Kind: job.Preflight, Base: j.Order.Base, Commands: j.Order.Commands, Tier: j.Order.Tier, Coder: j.Order.Coder}
	j.attachments = &attachments{}
	j.siblings = nil
	j.steering = newSteering(nil)
}

// Fetch gives the job its commits, and a worktree that has no files yet.
func (j *Job) Fetch(ctx context.Context) error {
	err := j.Host.Service.Retry(ctx, j.Attempt, func() (err error) {
		j.Tree, err = j.Host.Workspace.Fetch(ctx, j.Assignment, j.remote(), j.Log)
		return err
	})
	if err != nil {
		return err
	}
	j.Result.Base = j.Tree.Base()
	j.siblings = &siblings{beside: j.Tree}
	if err := j.readBase(ctx); err != nil {
		return err
	}
	j.noteRefusedSiblings()
	j.noteDeniedGrants()
	return nil
}

// Publish pushes the work. It first notes the result beside the worktree, where it outlasts an
// outage of the service and a restart of the runner.
func (j *Job) Publish(ctx context.Context) error {
	j.Result.Head = j.Tree.Head()
	j.noteRefusals()
	if err := j.reportMessage(ctx); err != nil {
		return err
	}
	j.Result.Usage.Seconds = j.Meter.Seconds()
	if err := j.Tree.Finish(j.Result); err != nil {
		return err
	}
	return j.Push(ctx)
}

// Push moves the card's branch to the worktree's head.
func (j *Job) Push(ctx context.Context) error {
	err := j.Host.Service.Retry(ctx, j.Attempt, func() error { return j.Tree.Publish(ctx, j.remote()) })
	if head := j.Tree.Head(); err == nil && head != j.Result.Head {
		j.Result.Notes = append(j.Result.Notes, fmt.Sprintf("The base's workflows changed during the build, and GitHub took the branch only with them. The gate ran on %s, before they were taken in.", j.Result.Head.Short()))
		j.Result.Head = head
	}
	return err
}

// HasFailed reports whether the result is a failure of one of these classes.
func (j *Job) HasFailed(classes ...job.FailureClass) bool {
	return j.Result.Failure != nil && slices.Contains(classes, j.Result.Failure.Class)
}

// AsFailure takes any error without a class for a fault of the infrastructure.
func AsFailure(err error) *job.Failure {
	if failure, ok := errors.AsType[*job.Failure](err); ok {
		return failure
	}
	reason, output, _ := strings.Cut(err.Error(), "\n")
	return &job.Failure{Class: job.Infrastructure, Reason: "the runner failed: " + reason, Output: output}
}

func (j *Job) remote() workspace.Remote {
	relay, token := j.Host.Service.Relay(j.Attempt)
	return workspace.Remote{Relay: relay, Token: token, Credential: func(ctx context.Context) (job.Credential, error) {
		return j.Host.Service.Credential(ctx, j.Attempt)
	}}
}
