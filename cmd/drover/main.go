// Drover turns GitHub issues into merged pull requests. This is its one binary:
// the service, the runner and the commands around them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// errReported ends a command that has already said what is wrong.
var errReported = errors.New("problems were found")

// Exit codes. They differ so that a script can tell a verdict from a failure to give one.
const (
	exitProblems = 1
	exitError    = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; the second gets the default, and kills.
	context.AfterFunc(ctx, stop)

	switch err := newRootCommand().ExecuteContext(ctx); {
	case errors.Is(err, errReported):
		os.Exit(exitProblems)
	case err != nil:
		fmt.Fprintln(os.Stderr, "drover:", err)
		os.Exit(exitError)
	}
}

func newRootCommand() *cobra.Command {
	var logs logFlags
	root := &cobra.Command{
		Use:   "drover",
		Short: "Turn GitHub issues into merged pull requests",
		Long: "Drover turns GitHub issues into merged pull requests, on your own machines,\n" +
			"with the coding agent of your choice. Try it with: drover demo\n\n" +
			"In a checkout, a card can be named by its number alone, and the repository by a dot.\n" +
			"Every flag has a twin in the environment: --app-id is DROVER_APP_ID.",
		Version:       fullVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := applyEnvironment(cmd.Flags()); err != nil {
				return err
			}
			return logs.install(cmd.ErrOrStderr())
		},
	}
	logs.register(root.PersistentFlags())
	root.AddCommand(subcommands()...)
	return root
}
