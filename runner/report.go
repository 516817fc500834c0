package runner

import (
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/work"
)

// completeResult adds how the job's flow has ended to its result.
func completeResult(j *work.Job, err error) {
	if j.Result.Usage.Seconds == 0 {
		j.Result.Usage.Seconds = j.Meter.Seconds()
	}
	if err == nil {
		j.Step("job finished", "head", j.Result.Head.Short(), "gate", j.Result.Gate.Verdict)
		return
	}
	j.Result.Head = ""
	j.Result.Failure = work.AsFailure(err)
	if j.Result.Asks() {
		j.Step("job stopped for a question")
		return
	}
	j.Step("job failed", "class", j.Result.Failure.Class, "reason", j.Result.Failure.Reason)
}

// report returns false if the runner stopped before the service had answered.
func (r *runner) report(ctx context.Context, j *work.Job) (answered bool) {
	if failure := j.Result.Failure; failure != nil {
		failure.Reason = r.Secrets.Redact(failure.Reason)
		failure.Output = process.Last(r.Secrets.Redact(failure.Output), job.MaxOutput)
	}
	j.SendExhibits(ctx)
	err := r.Service.Report(ctx, j.Attempt, j.Result)
	if err != nil {
		j.Log.Warn("the result was not delivered", "error", err)
		r.reportUsage(ctx, j)
	}
	return err == nil || ctx.Err() == nil
}

// reportUsage tells the service what was spent since the last renewal, for a job
// that has no result to carry it.
func (r *runner) reportUsage(ctx context.Context, j *work.Job) {
	if err := r.Service.Settle(ctx, j.Attempt, j.Meter.Read()); err != nil {
		j.Log.Warn("the last of the job's cost was not delivered", "error", err)
	}
}
