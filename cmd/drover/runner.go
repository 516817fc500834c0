package main

import (
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover/drover/runner"
)

func newRunnerCommand() *cobra.Command {
	var (
		server, token, dir string
		flags              runnerFlags
	)
	cmd := &cobra.Command{
		Use:   "runner",
		Short: "Build cards on this machine, with your coding agent",
		Long: "A runner claims jobs from the service, has a coding agent do each in a worktree of its own,\n" +
			"runs the repository's gate and pushes through the service. It needs git, and only dials out.",
		Example: "  DROVER_TOKEN=… drover runner --server https://drover.example.com --coder 'opencode acp'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if dir == "" {
				if dir, err = dataDir("runner"); err != nil {
					return err
				}
			}
			return runner.Run(cmd.Context(), flags.config(server, token, dir))
		},
	}
	cmd.Flags().StringVar(&server, "server", "", "`URL` of the service")
	cmd.Flags().StringVar(&token, "token", "", "runner token, from 'drover token create'")
	cmd.Flags().StringVar(&dir, "dir", "", "`folder` for mirrors, worktrees and unpushed work (default: in Drover's data folder)")
	flags.register(cmd.Flags())
	return cmd
}

// runnerFlags are the settings that the runner and serve commands share.
type runnerFlags struct {
	coders, coderEnv     []string
	shared               []string
	slots                int
	name                 string
	timeout, idleTimeout time.Duration
}

func (f *runnerFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.coders, "coder", nil, "`command` of an ACP coding agent, such as 'opencode acp'; repeat it for coders that take turns")
	flags.StringSliceVar(&f.coderEnv, "coder-env", nil, "`name` of an environment variable to pass on to coders; repeatable")
	flags.StringArrayVar(&f.shared, "share", nil, "`path` that coders and gates may read and write in the sandbox; repeatable")
	flags.IntVar(&f.slots, "slots", 1, "jobs to run at once")
	flags.StringVar(&f.name, "name", "", "how the service shows this runner (default: the host's name)")
	flags.DurationVar(&f.timeout, "coder-timeout", runner.DefaultTimeout, "longest that a coder may work on one job")
	flags.DurationVar(&f.idleTimeout, "coder-idle-timeout", runner.DefaultIdleTimeout, "longest that a coder may stay silent")
}

func (f *runnerFlags) config(server, token, dir string) runner.Config {
	return runner.Config{
		Server:      server,
		Token:       token,
		Dir:         dir,
		Name:        f.name,
		Slots:       f.slots,
		Coders:      f.coders,
		CoderEnv:    f.coderEnv,
		Shared:      f.shared,
		Timeout:     f.timeout,
		IdleTimeout: f.idleTimeout,
		Log:         slog.Default(),
	}
}
