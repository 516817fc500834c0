package demo

import (
	"context"

	"github.com/drover/drover/runner"
)

// Verify returns what would keep the demo's runner from starting, such as a missing coder.
func Verify(ctx context.Context, config Config) error {
	if !config.Runner.HasCoders() {
		config.Runner.Coders = []string{quote(config.Program)}
		config.Runner.Scripted = true
	}
	return runner.Verify(ctx, config.Runner)
}
