package base

import (
	"context"

	"github.com/drover/drover/runner/internal/work"
)

// WarmCaches follows a job whose gate had to fill its own caches. A gate on the
// base alone can share what it caches, and without a preflight none would run.
// The verdict does not count.
func WarmCaches(ctx context.Context, j *work.Job) {
	if j.Order.IsStacked() || !j.FoundCachesCold() || !j.Tree.BeginWarming() {
		return
	}
	j.Step("warming the caches for later jobs")
	if _, err := tryBase(ctx, j); err != nil {
		j.Log.Warn("could not warm the caches", "error", err)
	}
}
