package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/store"
)

func newPauseCommand() *cobra.Command {
	return newSwitchCommand(true, "pause", "Start no more jobs and merge nothing, in one repository or in all",
		"Paused %s. Running jobs will finish; 'drover resume' lets the rest go on.\n")
}

func newResumeCommand() *cobra.Command {
	return newSwitchCommand(false, "resume", "Undo 'drover pause'", "Resumed %s.\n")
}

func newSwitchCommand(paused bool, verb, short, confirmation string) *cobra.Command {
	var where storeFlags
	cmd := &cobra.Command{
		Use:   verb + " [OWNER/REPO]",
		Short: short,
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, out := cmd.Context(), cmd.OutOrStdout()
			return where.withExisting(ctx, func(db *store.Store) (err error) {
				target := board.Repo{ID: store.EveryRepo, Name: "the service"}
				if len(args) > 0 {
					if target, err = db.FindRepo(ctx, board.RepoName(args[0])); errors.Is(err, store.ErrNotFound) {
						return fmt.Errorf("the App is not installed on %q; name a repository as owner/name", args[0])
					} else if err != nil {
						return err
					}
				}
				if err := db.SetPaused(ctx, target.ID, paused); err != nil {
					return err
				}
				fmt.Fprintf(out, confirmation, target.Name)

				repos, err := db.Repos(ctx)
				for _, repo := range repos {
					switch {
					case paused || !repo.Paused:
					case target.ID == repo.ID:
						fmt.Fprintln(out, "The whole service is paused too: run 'drover resume'.")
					case target.ID == store.EveryRepo:
						fmt.Fprintf(out, "%s was paused by name, and still is.\n", repo.Name)
					}
				}
				return err
			})
		},
	}
	where.register(cmd.Flags())
	return cmd
}
