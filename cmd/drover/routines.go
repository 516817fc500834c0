package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

func newRoutinesCommand() *cobra.Command {
	var run commands.RoutineRequest
	cmd := &cobra.Command{
		Use:   "routines [OWNER/REPO]",
		Short: "List a repository's routines with their next and last runs, or run one now",
		Example: `  drover routines acme/app
  drover routines acme/app --run weekly-updates`,
		Args: cobra.MaximumNArgs(1),
	}
	c := newClient(cmd)
	cmd.Flags().StringVar(&run.Name, "run", "", "file the issue of the routine `NAME` now, unless its last is open")
	cmd.ValidArgsFunction = complete(c.boardNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{thisRepo}
		}
		repo, err := c.expandRepo(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		run.Repo = forge.RepoName(repo)
		if cmd.Flags().Changed("run") {
			started, err := call(cmd.Context(), c, catalog.RunRoutine, run)
			if err != nil {
				return err
			}
			return output(cmd.OutOrStdout(), c, started, showRoutineRun)
		}
		routines, err := call(cmd.Context(), c, catalog.Routines, query.RoutinesQuery{Repo: run.Repo})
		if err != nil {
			return err
		}
		return output(cmd.OutOrStdout(), c, routines, showRoutines)
	}
	return cmd
}

func showRoutineRun(s *screen, run commands.RoutineRun) {
	s.line("%s", run)
	if run.URL != "" {
		s.line("%s", run.URL)
	}
}

const routineTime = "Mon 2006-01-02 15:04 MST"

func showRoutines(s *screen, routines query.Routines) {
	if len(routines.Routines) == 0 {
		s.line("The policy of %s has no routines.", routines.Repo)
	} else {
		s.row("NAME", "SCHEDULE", "NEXT", "LAST")
	}
	for _, routine := range routines.Routines {
		s.row(routine.Name, routine.Schedule, routine.Next.Format(routineTime), lastRun(routine))
	}
	if routines.Held != "" && len(routines.Routines) > 0 {
		s.line("None runs while %s.", routines.Held)
	}
	for _, red := range routines.RedBases {
		s.line("Merges into %s are held. %s", red.Branch, red.NextAction)
	}
}

func lastRun(routine query.Routine) string {
	last := routine.Last
	if last == nil {
		return "never"
	}
	at := last.At.Format(routineTime)
	switch {
	case last.Problem != "":
		return at + ": " + last.Problem
	case last.Number == 0:
		return at + ": being filed"
	case last.Open:
		return fmt.Sprintf("%s: #%d, open", at, last.Number)
	}
	return fmt.Sprintf("%s: #%d, closed", at, last.Number)
}
