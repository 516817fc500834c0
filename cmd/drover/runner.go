package main

import (
	"errors"
	"log/slog"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover/drover/runner"
)

func newRunnerCommand() *cobra.Command {
	var (
		server, token, dir string
		flags              runnerFlags
		check              bool
	)
	cmd := &cobra.Command{
		Use:   "runner",
		Short: "Build cards on this machine, with your coding agent",
		Long: "A runner claims jobs from the service, has a coding agent do each in a worktree of its own,\n" +
			"runs the repository's gate and pushes through the service. It needs git, and only dials out.",
		Example: "  DROVER_TOKEN=… drover runner --server https://drover.example.com --coder claude",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if dir == "" {
				if dir, err = dataDir("runner"); err != nil {
					return err
				}
			}
			if check {
				return checkRunner(cmd, flags.config(server, token, dir))
			}
			return runner.Run(cmd.Context(), flags.config(server, token, dir))
		},
	}
	cmd.Flags().StringVar(&server, "server", "", "`URL` of the service")
	cmd.Flags().StringVar(&token, "token", "", "runner token, from 'drover token create'")
	cmd.Flags().StringVar(&dir, "dir", "", "`folder` for mirrors, worktrees and unpushed work; each runner needs its own (default: drover/runner in $XDG_DATA_HOME or ~/.local/share)")
	cmd.Flags().BoolVar(&check, "check", false, "try git, the sandbox, the service, the token and each coder, and exit")
	flags.register(cmd.Flags())
	return cmd
}

// runnerFlags are the settings that the runner and serve commands share.
type runnerFlags struct {
	coders, coderEnv     []string
	network              string
	shareLoopback        bool
	shared               []string
	slots, sessions      int
	name                 string
	settings, sandbox    string
	timeout, idleTimeout time.Duration
	checkpointEvery      time.Duration
	minFree              byteSize
	jobMemory, jobDisk   byteSize
	jobProcesses         uint64
	// scripted is no flag. It says that the coder is the demo's, which needs no sandbox.
	scripted bool
}

func (f *runnerFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.coders, "coder", nil, "claude, codex, gemini, opencode, qwen, proto, or the `command` of any ACP agent; repeat it for coders that take turns")
	flags.StringVar(&f.settings, "settings", "", "YAML `file` of coders, labels and grants; edits apply without a restart")
	flags.StringVar(&f.sandbox, "sandbox", string(runner.SandboxAuto), "`mode` of the sandbox: auto, require, bubblewrap, srt, or off to run coders without one")
	flags.StringVar(&f.network, "network", string(runner.NetworkClosed), "`mode` of the jobs' network: closed, or open to let them reach all that this machine can")
	flags.BoolVar(&f.shareLoopback, "share-loopback", false, "on macOS, let coders and gates listen on ports, and so reach this machine's own")
	flags.DurationVar(&f.checkpointEvery, "checkpoint-every", runner.DefaultCheckpointEvery, "time between pushes of work in progress")
	f.minFree = runner.DefaultMinFree
	flags.Var(&f.minFree, "min-free", "free disk space below which the runner takes no jobs")
	flags.Var(&f.jobMemory, "job-memory", "memory at which a job is stopped (default: a slot's share of 3/4 of the machine's)")
	flags.Uint64Var(&f.jobProcesses, "job-processes", 0, "`number` of processes and threads at which a job is stopped (default: a slot's share of half of 'ulimit -u')")
	flags.Var(&f.jobDisk, "job-disk", "disk space at which a job is stopped (default: a slot's share of 3/4 of what is free)")
	flags.StringSliceVar(&f.coderEnv, "coder-env", nil, "`name` of an environment variable to pass on to coders; repeatable")
	flags.StringArrayVar(&f.shared, "share", nil, "`path` that coders and gates may read and write in the sandbox; repeatable")
	flags.IntVar(&f.slots, "slots", 1, "jobs to run at once")
	flags.IntVar(&f.sessions, "sessions", 0, "coders that work at once, over all jobs and their candidates (default: two more than --slots)")
	flags.StringVar(&f.name, "name", "", "how the service shows this runner (default: the host's name)")
	flags.DurationVar(&f.timeout, "coder-timeout", runner.DefaultTimeout, "longest that a coder may work on one job, or on each candidate of a search")
	flags.DurationVar(&f.idleTimeout, "coder-idle-timeout", runner.DefaultIdleTimeout, "longest that a coder may stay silent")
}

// given reports whether there are coders to start a runner for.
func (f *runnerFlags) given() bool { return len(f.coders) > 0 || f.settings != "" }

func (f *runnerFlags) config(server, token, dir string) runner.Config {
	return runner.Config{
		Server:          server,
		Token:           token,
		Dir:             dir,
		Name:            f.name,
		Slots:           f.slots,
		Sessions:        f.sessions,
		Coders:          f.coders,
		Scripted:        f.scripted,
		CoderEnv:        f.coderEnv,
		Shared:          f.shared,
		Timeout:         f.timeout,
		IdleTimeout:     f.idleTimeout,
		Settings:        f.settings,
		Sandbox:         runner.SandboxMode(f.sandbox),
		Network:         runner.NetworkMode(f.network),
		ShareLoopback:   f.shareLoopback,
		CheckpointEvery: f.checkpointEvery,
		MinFree:         uint64(f.minFree),
		JobMemory:       uint64(f.jobMemory),
		JobProcesses:    f.jobProcesses,
		JobDisk:         uint64(f.jobDisk),
		Log:             slog.Default(),
	}
}

// byteSize is a flag such as "2GB".
type byteSize uint64

func (b *byteSize) String() string {
	if *b == 0 {
		return "" // The help then shows no default.
	}
	return humanize.Bytes(uint64(*b))
}

func (*byteSize) Type() string { return "size" }

func (b *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	*b = byteSize(max(size, 1)) // zero would mean the default
	return err
}

func checkRunner(cmd *cobra.Command, config runner.Config) error {
	err := runner.Check(cmd.Context(), config, cmd.OutOrStdout())
	if errors.Is(err, runner.ErrChecksFailed) {
		cmd.PrintErrln("drover:", err)
		return errReported
	}
	return err
}
