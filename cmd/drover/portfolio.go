package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

func newPortfolioCommand() *cobra.Command {
	cmd := newGroup("portfolio", "See and plan across every board")
	cmd.AddCommand(
		newRollupCommand(), newPlanCommand(), newDiffCommand(), newWatchCommand(), newRemoteCommand(),
		newPairCommand(catalog.Link, "Have one card wait for another", "%s waits for %s.", func(pair commands.Pair) commands.Link { return commands.Link{Pair: pair} }),
		newPairCommand(catalog.Unlink, "Let a card stop waiting for another", "%s no longer waits for %s.", func(pair commands.Pair) commands.Pair { return pair }),
	)
	return cmd
}

// newGroup refuses a mistyped command, for which cobra would print help and succeed.
func newGroup(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}

// newOverviewCommand is for a command that can be narrowed to an account or a board.
func newOverviewCommand(name, short string) (*cobra.Command, *client) {
	cmd := &cobra.Command{Use: name + " [ACCOUNT[/REPO]]", Short: short, Args: cobra.MaximumNArgs(1)}
	c := newClient(cmd)
	cmd.ValidArgsFunction = complete(c.boardNames)
	return cmd, c
}

func newRollupCommand() *cobra.Command {
	cmd, c := newOverviewCommand("rollup", "Sum the boards up, and list only the cards that call for attention")
	var in query.RollupQuery
	cmd.Flags().IntVar(&in.Days, "days", 0, "how many days throughput, cycle time and spend cover (default 14)")
	cmd.Flags().IntVar(&in.Cards, "cards", 0, "the most cards to list for each board (default 5)")
	pageFlags(cmd, &in.Limit, &in.After)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Where = whereOf(args)
		return present(cmd, c, catalog.Rollup, in, showRollup)
	}
	return cmd
}

func showRollup(s *screen, rollup query.Rollup) {
	var (
		boards []query.Board
		rows   []query.Row
		more   int
	)
	for _, b := range rollup.Boards {
		boards, rows, more = append(boards, b.Board), append(rows, b.Cards...), more+b.More
	}
	if showBoards(s, boards); len(rows) > 0 {
		s.line("")
		showRows(s, rows)
	}
	if more > 0 {
		s.line("…and %d more; raise --cards to see them.", more)
	}
	flow, done := rollup.Flow, "nothing done"
	if flow.Done > 0 {
		done = fmt.Sprintf("%d done, in a mean of %s each", flow.Done, span(flow.CycleSeconds))
	}
	s.line("\nSince %s: %s; $%.2f reported.", rollup.Days[0].Date, done, flow.CostUSD)
	if len(rollup.CriticalPath) > 0 {
		s.line("Critical path: %s", portfolio.Join(rollup.CriticalPath, " → "))
	}
	for _, remote := range rollup.Remotes {
		if !remote.Up {
			s.line("The remote %s %s, so its boards are unknown.", remote.Name, remote.Trouble())
		}
		s.queued(remote.Name, remote.Queued)
	}
	showNext(s, rollup.Next)
}

func newPlanCommand() *cobra.Command {
	cmd, c := newOverviewCommand("plan", "Show in which order the cards that wait for each other can be done")
	format := cmd.Flags().String("format", "table", "table, mermaid or json")
	offerValues(cmd, "format", "table", "mermaid", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := call(cmd.Context(), c, catalog.Plan, query.PlanQuery{Where: whereOf(args)})
		if err != nil {
			return err
		}
		if plan, err = query.Render(plan.Plan, *format); err != nil {
			return err
		}
		if c.json = c.json || plan.Text() == ""; c.json {
			return output(cmd.OutOrStdout(), c, plan, nil)
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), harmless(plan.Text()))
		return err
	}
	return cmd
}

func newPairCommand[In any](op catalog.Operation[In, commands.Pair], short, confirmation string, inputOf func(commands.Pair) In) *cobra.Command {
	cmd := &cobra.Command{Use: op.Name + " CARD BLOCKER", Short: short, Example: "  drover portfolio " + op.Name + " acme/app#1 globex/lib#2"}
	c := newClient(cmd)
	cmd.ValidArgsFunction = complete(c.cardNames, c.cardNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 2 {
			return fmt.Errorf("%s takes two cards: the one that waits, and the one that it waits for", cmd.CommandPath())
		}
		in := inputOf(commands.Pair{From: portfolio.Name(args[0]), To: portfolio.Name(args[1])})
		return present(cmd, c, op, in, func(s *screen, pair commands.Pair) { s.line(confirmation, pair.From, pair.To) })
	}
	return cmd
}
