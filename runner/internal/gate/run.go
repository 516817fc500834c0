package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/secret"
)

// Shell is where and how a repository's commands run.
type Shell struct {
	Dir   string
	Env   []string
	Start process.Starter
	// Timeout bounds each command.
	Timeout time.Duration
	// Secrets are removed from what a command prints.
	Secrets *secret.Set
	// Watch, if set, opens a writer that gets one command's output as it is printed.
	Watch func() io.WriteCloser
	// Services may be nil.
	Services *Services
}

// Setup prepares a fresh worktree. A failure is a *job.Failure.
func (p Plan) Setup(ctx context.Context, sh Shell) error {
	ran := p.prepare(ctx, sh)
	switch {
	case ran.verdict == job.Passed:
		return nil
	case ran.service != nil:
		return ran.asServiceFailure()
	}
	reason := fmt.Sprintf("the setup command %.200q %s%s", p.setup, ran.ending, p.Explain(ran.asGate("setup command", p.setup)))
	return &job.Failure{Class: job.SetupFailed, Reason: reason, Output: ran.output}
}

// TrySetup is Setup for a commit that is being judged, so a failure is the gate's.
func (p Plan) TrySetup(ctx context.Context, sh Shell) job.Gate {
	return p.prepare(ctx, sh).asGate("setup command", p.setup)
}

// prepare gives each run of setup new services, since a migration may not bear repeating.
func (p Plan) prepare(ctx context.Context, sh Shell) outcome {
	if p.setup == "" {
		return outcome{verdict: job.Passed}
	}
	sh.Services.Stop()
	if started := sh.Services.start(ctx, beforeSetup); started.verdict != job.Passed {
		return started
	}
	return sh.run(ctx, p.setup)
}

// Preflight runs setup and then the gate, each in its own shell. A setup that
// fails is the gate's failure, and one that is cut short leaves no verdict.
func (p Plan) Preflight(ctx context.Context, setup, gate Shell) job.Gate {
	outcome := p.TrySetup(ctx, setup)
	if outcome.Verdict == job.Passed {
		outcome = gate.Services.TryStart(ctx)
	}
	if outcome.Verdict != job.Passed {
		return outcome
	}
	if p.gate == "" {
		return p.withoutGate()
	}
	return gate.run(ctx, p.gate).asGate("gate", p.gate)
}

func (p Plan) withoutGate() job.Gate {
	if p.auto {
		return job.Gate{Verdict: job.GateNotFound}
	}
	return job.Gate{Verdict: job.GateOff}
}

// Format runs the formatter, if there is one.
func (p Plan) Format(ctx context.Context, sh Shell) error {
	if p.format == "" {
		return nil
	}
	if ran := sh.run(ctx, p.format); ran.verdict != job.Passed {
		return fmt.Errorf("the format command %q %s: %s", p.format, ran.ending, process.Last(ran.output, job.MaxOutput/8))
	}
	return nil
}

// Judge runs the test command and then the gate.
func (p Plan) Judge(ctx context.Context, sh Shell) (job.Gate, error) {
	if p.test != "" {
		if ran := sh.run(ctx, p.test); ran.verdict != job.Passed || p.gate == "" {
			return ran.asGate("test command", p.test), context.Cause(ctx)
		}
	}
	if p.gate == "" {
		return p.withoutGate(), nil
	}
	judged := sh.run(ctx, p.gate).asGate("gate", p.gate)
	judged.Offer = p.offer
	return judged, context.Cause(ctx)
}

// IsOwnVerdict reports whether an outcome is that of the test command or the gate, and not of setup or a service.
func (p Plan) IsOwnVerdict(judged job.Gate) bool {
	return judged.Command == p.gate || judged.Command == p.test
}

// Tests is what an outcome of Judge says of the tests alone.
func (p Plan) Tests(judged job.Gate) job.Verdict {
	if p.test != "" && judged.Command == p.gate {
		return job.Passed
	}
	return judged.Verdict
}

// WithNote adds a remark of the runner's to the end of a gate's output.
func WithNote(gate job.Gate, note string) job.Gate {
	if note != "" {
		gate.Output = process.Last(gate.Output+"\n\ndrover: "+note, job.MaxOutput)
	}
	return gate
}

type outcome struct {
	verdict job.Verdict
	// ending completes the sentence "the command …".
	ending string
	output string
	// service is set when the outcome is that of a service, which kept the command from passing.
	service *job.Service
}

func (o outcome) asGate(role, command string) job.Gate {
	gate := job.Gate{Verdict: o.verdict, Command: command, Output: o.output}
	if o.service != nil {
		gate.Command = string(o.service.Run)
		return WithNote(gate, "The "+o.aboutService()+".")
	}
	if o.verdict == job.NoVerdict {
		return WithNote(gate, "The "+role+" "+o.ending+".")
	}
	return gate
}

// run lays a failure on a service that has died, and shows the output of both.
func (sh Shell) run(ctx context.Context, line string) outcome {
	ctx, cancel := context.WithTimeout(ctx, sh.Timeout)
	defer cancel()
	ran := sh.execute(ctx, line)
	death, died := sh.Services.firstDeath()
	if ran.verdict == job.Passed || !died {
		return ran
	}
	const share = job.MaxOutput / 3
	death.output = process.Last(ran.output, share) + "\n\ndrover: The service printed:\n" + process.Last(death.output, share)
	return death
}

func (sh Shell) execute(ctx context.Context, line string) outcome {
	began := time.Now()
	output := process.NewTail(job.MaxOutput)
	var failures highlights
	printed := io.MultiWriter(output, &failures)
	if sh.Watch != nil {
		watcher := sh.Watch()
		defer func() { _ = watcher.Close() }()
		printed = io.MultiWriter(printed, watcher)
	}
	redacted := sh.Secrets.Writer(printed)
	// With -e, a command of several lines stops at the first that fails, as in a step of GitHub Actions.
	err := sh.Start.Run(ctx, process.Command{Args: []string{"/bin/sh", "-ec", line}, Dir: sh.Dir, Env: sh.Env, Stdout: redacted, Stderr: redacted})
	redacted.Flush()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a daemon that kept the output open has been ended
		return outcome{verdict: job.Passed, ending: "passed", output: output.String()}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return outcome{verdict: job.NoVerdict, ending: "ran out of time after " + time.Since(began).Round(time.Second).String(), output: output.String()}
	case !exited:
		return outcome{verdict: job.NoVerdict, ending: fmt.Sprintf("could not run (%v)", err), output: output.String()}
	case killed(exit):
		return outcome{verdict: job.NoVerdict, ending: fmt.Sprintf("was killed (%v)", err), output: output.String()}
	}
	return outcome{verdict: job.Failed, ending: fmt.Sprintf("failed (%v)", err), output: failures.before(output.String())}
}

// killed recognises a signal from outside, also as a wrapper's status of 128+N.
// A crash, such as SIGSEGV, is the code's own failure.
func killed(exit *exec.ExitError) bool {
	signal := syscall.Signal(exit.ExitCode() - 128)
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		signal = status.Signal()
	}
	return slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}, signal)
}
