package folder

import (
	"context"
	"fmt"

	"github.com/drover/drover/runner/internal/process"
)

// Link makes a folder whose files are hard links to those of another.
func Link(ctx context.Context, from, to string) error { return run(ctx, "cp", "-al", from, to) }

func run(ctx context.Context, args ...string) error {
	output := process.NewTail(500)
	command := process.Command{Args: args, Env: process.Environment(), Stderr: output}
	if err := process.Starter(process.Start).Run(ctx, command); err != nil {
		return fmt.Errorf("%s: %w: %s", args[0], err, output)
	}
	return nil
}
