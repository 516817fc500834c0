package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/drover/drover/cmd/drover/internal/demo"
	"github.com/drover/drover/infra/sim/coder"
)

const demoSlots = 2

func newDemoCommand() *cobra.Command {
	var (
		config   demo.Config
		runner   runnerFlags
		tutorial bool
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch Drover work against a simulated GitHub",
		Long: "The demo runs the real service, store, runner and git against a simulated GitHub on loopback.\n" +
			"It needs no account and no model, and changes none of your repositories.",
		Example: "  drover demo\n  drover demo --tutorial\n  drover demo --repo . --replay 5\n  drover demo --repo . --issue issue.md --coder 'opencode acp'\n  drover demo --manual --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := checkDemoFlags(config, cmd.Flags().Changed("replay")); err != nil {
				return err
			}
			if config.Program, err = os.Executable(); err != nil {
				return err
			}
			config.Runner = runner.config("", "", "")
			config.Out = harmlessWriter{cmd.OutOrStdout()}
			if !cmd.Flags().Changed("slots") {
				config.Runner.Slots = demoSlots
			}
			if err := demo.Verify(cmd.Context(), config); err != nil {
				return err
			}
			if tutorial {
				return runTutorial(cmd.Context(), config, runner)
			}
			err = demo.Run(cmd.Context(), config)
			if errors.Is(err, demo.ErrUnfinished) {
				return errReported
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&config.Repos, "repo", nil, "use a copy of this local repository, as `[OWNER/NAME=]PATH`; repeatable")
	flags.StringVar(&config.Issue, "issue", "", "file the text in this `file`, which can be a title alone, in the first repository, and merge the result")
	flags.IntVar(&config.Replay, "replay", 0, "turn each of the last `N` commits of --repo into an issue, and take it to a merge")
	flags.StringVar(&config.Dir, "dir", "", "keep everything in this `folder`")
	flags.BoolVar(&config.Keep, "keep", false, "stay up afterwards")
	flags.BoolVar(&config.Manual, "manual", false, "play nobody and stay up; you act through the simulated GitHub's pages, REST API and git")
	flags.BoolVar(&config.JSON, "json", false, "first print the addresses and tokens as one line of JSON")
	flags.BoolVar(&config.DropWebhooks, "drop-webhooks", false, "lose every webhook, so that Drover has to poll")
	flags.BoolVar(&tutorial, "tutorial", false, "start with no App, and let you go through setup and a first issue in your browser")
	runner.register(flags)
	for _, other := range []string{"repo", "issue", "replay", "manual", "json", "drop-webhooks"} {
		cmd.MarkFlagsMutuallyExclusive("tutorial", other)
	}
	cmd.AddCommand(newScriptedCoderCommand())
	return cmd
}

func checkDemoFlags(config demo.Config, replays bool) error {
	switch {
	case config.Manual && config.Issue != "":
		return errors.New("--manual files no issues, so it does not go with --issue")
	case !replays:
		return nil
	case config.Replay < 1:
		return fmt.Errorf("--replay takes a number of commits, 1 or more, not %d", config.Replay)
	case config.Manual:
		return errors.New("--manual files no issues, so it does not go with --replay")
	case config.Issue != "":
		return errors.New("--replay writes its own issues, so it does not go with --issue")
	case len(config.Repos) != 1:
		return errors.New("--replay needs one --repo, such as `--repo .`")
	}
	return nil
}

func newScriptedCoderCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "coder [SCRIPT]",
		Short:  "Be the scripted coder: an ACP agent on standard input and output",
		Hidden: true,
		Args:   cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var script coder.Script
			if len(args) > 0 {
				if script, err = coder.Load(args[0]); err != nil {
					return err
				}
			}
			return coder.Serve(cmd.Context(), script, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
