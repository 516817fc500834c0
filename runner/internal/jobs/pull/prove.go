package pull

import (
	"context"
	"errors"

	"github.com/drover/drover/runner/internal/work"
)

// Prove establishes the proof of a head that came without one.
func Prove(context.Context, *work.Job) error { return errors.ErrUnsupported }
