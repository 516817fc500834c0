package dispatch

import (
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/retro"
)

// lessons are chosen at the claim and are no part of the order, or each new one
// would queue every waiting job afresh. A job can do without them.
func (d *Dispatcher) lessons(ctx context.Context, attempt Attempt) []job.Lesson {
	if !retro.Teaches(attempt.Job.Order.Kind) {
		return nil
	}
	occurrences, err := d.Store.Occurrences(ctx, attempt.Repo.ID, retro.Since(d.Now(), retro.MemoryDays))
	if err != nil {
		d.Log.Warn("cannot read the lessons", "card", attempt.card(), "error", err)
	}
	return retro.ForPrompt(occurrences)
}
