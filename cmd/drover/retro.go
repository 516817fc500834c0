package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/retro"
)

func newRetroCommand() *cobra.Command {
	cmd, c := newOverviewCommand("retro", "Show how the work has gone, what keeps going wrong, and the lessons")
	cmd.Example = "  drover retro acme\n  drover retro acme/app --propose"
	var in query.RetroQuery
	cmd.Flags().IntVar(&in.Days, "days", 0, fmt.Sprintf("how many days to look back (default %d)", retro.MemoryDays))
	propose := cmd.Flags().Bool("propose", false, "have a coder draft lessons from one repository's reviews and red checks, as a pull request on its AGENTS.md")
	pageFlags(cmd, &in.Limit, &in.After)
	cmd.MarkFlagsMutuallyExclusive("propose", "days")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *propose {
			return c.startChore(cmd, catalog.ProposeLessons, args)
		}
		in.Where = whereOf(args)
		return present(cmd, c, catalog.Retro, in, showRetro)
	}
	return cmd
}

func showRetro(s *screen, out query.Retro) {
	boards := slices.DeleteFunc(out.Boards, func(b query.BoardRetro) bool { return b.Cards+len(b.Failures) == 0 })
	if len(boards) == 0 {
		s.line("No coder has worked on these boards in the last %d days.", out.Days)
	} else {
		s.row("BOARD", "CODER", "CARDS", "FIRST TRY", "ESCALATED", "BLOCKED")
	}
	for _, b := range boards {
		for _, rates := range append([]retro.CoderRates{{Coder: "(all)", Rates: b.Rates}}, b.Coders...) {
			s.row(b.Repo, rates.Coder, rates.Cards, rates.FirstTry, rates.Escalated, rates.Blocked)
		}
	}
	for _, b := range boards {
		showFailures(s, b)
		if b.Teaches {
			s.line("\n'drover retro %s --propose' has a coder draft lessons for AGENTS.md, from what was sent back.", b.Repo)
		}
	}
	showNext(s, out.Next)
}

func showFailures(s *screen, b query.BoardRetro) {
	if len(b.Failures) == 0 {
		return
	}
	s.line("\nWhat went wrong in %s:", b.Repo)
	s.row("CLASS", "CARDS", "TIMES", "LATEST")
	for _, failure := range b.Failures {
		var cards []string
		for _, number := range failure.Latest {
			cards = append(cards, fmt.Sprint("#", number))
		}
		s.row(failure.Class, failure.Cards, failure.Times, strings.Join(cards, " "))
	}
	for _, failure := range b.Failures {
		if lesson := failure.Lesson; lesson != nil {
			s.line("\nLesson of %s, for %s:\n  %s", failure.Class, lesson.For, lesson.Text)
		}
	}
}
