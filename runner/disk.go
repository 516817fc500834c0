package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/app/job"
)

// tidyEvery is the time between two tidyings of the runner's folder, which also remove the sessions of finished cards.
//
//drover:limit runner
const tidyEvery = 10 * time.Minute

func (r *runner) diskProblem() string {
	if free, err := r.Workspace.FreeBytes(); err == nil && free < r.config.MinFree {
		return fmt.Sprintf("its disk has less than %s free", humanize.Bytes(r.config.MinFree))
	}
	return ""
}

// tidy prunes the mirrors and the stored sessions until ctx ends.
func (r *runner) tidy(ctx context.Context) {
	for {
		problem := r.diskProblem()
		if problem != "" {
			r.config.Log.Warn("the runner takes no jobs, and clears its caches", "why", problem)
		}
		if err := r.Workspace.Prune(ctx, problem != ""); err != nil && ctx.Err() == nil {
			r.config.Log.Warn("could not prune the mirrors", "error", err)
		}
		if err := r.forgetFinishedCards(ctx); err != nil && ctx.Err() == nil {
			r.config.Log.Warn("could not remove the sessions of finished cards", "error", err)
		}
		select {
		case <-time.After(tidyEvery):
		case <-ctx.Done():
			return
		}
	}
}

func (r *runner) forgetFinishedCards(ctx context.Context) error {
	for cards := range slices.Chunk(r.Workspace.CardsWithSessions(), job.MaxCards) {
		finished, err := r.Service.FinishedCards(ctx, cards)
		if err != nil {
			return err
		}
		if err := r.Workspace.RemoveSessions(finished); err != nil {
			return err
		}
	}
	return nil
}
