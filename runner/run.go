package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/jobs/base"
	"github.com/drover/drover/runner/internal/jobs/build"
	"github.com/drover/drover/runner/internal/jobs/pull"
	"github.com/drover/drover/runner/internal/jobs/research"
	"github.com/drover/drover/runner/internal/work"
)

// lastCall is how long a runner that is shutting down tries to hand its work in.
//
//drover:limit runner
const lastCall = 10 * time.Second

// flow is the work of one kind of job. It fills in the result as it goes, so
// that a failure still reports what was spent.
type flow func(context.Context, *work.Job) error

// newFlows returns the kinds of job that a runner can do. Each flow starts with
// its commits fetched.
func newFlows() map[job.Kind]flow {
	preflights := &base.Preflights{}
	builder := build.Builder{Preflights: preflights}
	return map[job.Kind]flow{
		job.Build:     builder.Build,
		job.Trial:     build.Trial,
		job.Fix:       pull.Fix,
		job.Resolve:   pull.Resolve,
		job.Restack:   pull.Restack,
		job.Review:    pull.Review,
		job.Prove:     pull.Prove,
		job.Verify:    pull.Verify,
		job.Task:      research.Task,
		job.Plan:      research.Plan,
		job.Refine:    research.Refine,
		job.Ask:       research.Ask,
		job.Preflight: preflights.Run,
		job.Onboard:   base.Onboard,
		job.Teach:     base.Teach,

		job.OneOffReview: pull.ReviewOnce,
		job.OneOffFix:    pull.Fix,
	}
}

// do fetches a job's commits, and follows the flow of its kind.
func (r *runner) do(ctx context.Context, j *work.Job) error {
	j.Step("job started", "kind", j.Order.Kind)
	follow, known := r.flows[j.Order.Kind]
	if !known {
		return fmt.Errorf("it does not know jobs of kind %q, and needs an upgrade", j.Order.Kind)
	}
	if err := j.Fetch(ctx); err != nil {
		return err
	}
	return j.WithinLimits(ctx, func(ctx context.Context) error {
		stopGuarding := j.GuardNetwork()
		defer stopGuarding()
		if err := follow(ctx, j); err != nil {
			return err
		}
		j.ReportPass(ctx)
		base.WarmCaches(ctx, j)
		return nil
	})
}

// run follows a flow under the job's lease, saves what was not published, and
// reports. A job that is cut short reports nothing: either the service stopped
// it, or it is offered again.
func (r *runner) run(ctx context.Context, j *work.Job, follow flow) {
	closing, cancel := outlasting(ctx, lastCall)
	defer cancel()
	leased, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(r.Service.Hold(leased, j.Attempt, j)) }()
	endTranscript := func() {}
	if j.Tree == nil { // The transcript of a recovered job ended with the last run.
		endTranscript = j.StreamTranscript(closing)
	}

	err := follow(leased, j)

	var dispose func()
	var interrupted bool
	if err != nil && leased.Err() != nil {
		j.Step("job stopped", "why", context.Cause(leased))
		interrupted = ctx.Err() != nil
		dispose = j.Secure(closing, interrupted)
		r.reportUsage(closing, j)
		endTranscript()
	} else {
		completeResult(j, err)
		dispose = j.Secure(closing, j.HasFailed(job.Unavailable, job.Infrastructure, job.Question))
		endTranscript()
		interrupted = !r.report(closing, j)
	}
	if interrupted && j.Tree != nil && j.Tree.Finished() != nil {
		j.Tree.Leave() // The next start hands the finished work in.
		return
	}
	dispose()
}

// outlasting returns a context that ends some time after ctx.
func outlasting(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return longer, func() {
		detach()
		cancel()
	}
}
