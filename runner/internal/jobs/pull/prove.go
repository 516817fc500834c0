package pull

import (
	"context"

	"github.com/drover/drover/runner/internal/work"
)

// Prove establishes the proof of a head that came without one.
func Prove(ctx context.Context, j *work.Job) error {
	j.Result.Head = j.Order.Head
	return j.Prove(ctx)
}
