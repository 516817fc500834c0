package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
)

func newPauseCommand() *cobra.Command {
	return newSwitchCommand(catalog.Pause, "Start no more jobs and merge nothing, in one repository or in all",
		"Paused %s. Running jobs will finish, and the rest waits until it is resumed.")
}

func newResumeCommand() *cobra.Command {
	return newSwitchCommand(catalog.Resume, "Undo 'drover pause'", "Resumed %s.")
}

func newSwitchCommand(op catalog.Operation[commands.Switch, commands.Switched], short, confirmation string) *cobra.Command {
	cmd := &cobra.Command{Use: op.Name + " [OWNER/REPO]", Short: short, Args: cobra.MaximumNArgs(1)}
	c := newClient(cmd)
	cmd.ValidArgsFunction = complete(c.boardNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var in commands.Switch
		if len(args) > 0 {
			in.Repo = forge.RepoName(args[0])
		}
		return present(cmd, c, op, in, func(s *screen, out commands.Switched) {
			s.line(confirmation, cmp.Or(out.Repo, "the service"))
			for _, repo := range out.StillPaused {
				if repo == out.Repo {
					s.line("The whole service is paused too: run 'drover resume'.")
				} else {
					s.line("%s was paused by name, and still is.", repo)
				}
			}
		})
	}
	return cmd
}
