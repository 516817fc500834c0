package work

import (
	"context"
	"errors"
	"fmt"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/limit"
)

// WithinLimits stops run once the job has passed a limit, and then fails with that cause.
func (j *Job) WithinLimits(ctx context.Context, run func(context.Context) error) error {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go j.limits.Watch(limited, stop)

	err := run(limited)

	exceeded, stopped := errors.AsType[*limit.Exceeded](context.Cause(limited))
	if err == nil || !stopped {
		return err
	}
	return &job.Failure{Class: job.OverLimit, Reason: fmt.Sprintf(
		"%v; make it need less, or raise `--job-%s` on the runner %s", exceeded, exceeded.Resource, j.Host.Name)}
}
