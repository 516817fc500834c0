package dispatch

import (
	"context"

	"github.com/drover/drover/app/job"
)

// maxPasses covers the changes that can wait for their merge at one time in most repositories.
const maxPasses = 100

// passes tell a runner that another has verified the base, before it was merged.
func (d *Dispatcher) passes(ctx context.Context, attempt Attempt) ([]job.Fingerprint, error) {
	if !attempt.Job.Order.Preflight {
		return nil, nil
	}
	return d.Store.Passes(ctx, attempt.Repo.ID, maxPasses)
}
