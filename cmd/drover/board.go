package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/query"
)

const maxCellTitle = 50

func newBoardsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "boards [ACCOUNT]", Short: "List the boards, with the number of cards in each lane", Args: cobra.MaximumNArgs(1)}
	c := newClient(cmd)
	var in query.BoardsQuery
	pageFlags(cmd, &in.Limit, &in.After)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Where = whereOf(args)
		return present(cmd, c, catalog.Boards, in, func(s *screen, page query.BoardPage) {
			showBoards(s, page.Boards)
			showNext(s, page.Next)
		})
	}
	return cmd
}

func newBoardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "board [ACCOUNT[/REPO]]",
		Short:   "List the cards of a board, of an account, or of all",
		Example: "  drover board acme/app\n  drover board --needs-person\n  drover board acme --lane done --recent --text login",
		Args:    cobra.MaximumNArgs(1),
	}
	c, flags := newClient(cmd), cmd.Flags()
	var in query.CardsQuery
	flags.StringVar(&in.Lane, "lane", "open", "only these `lanes`, with commas between them; empty for all")
	flags.StringVar(&in.Text, "text", "", "only cards with all these `words` in the title")
	flags.BoolVar(&in.Blocked, "blocked", false, "only blocked cards")
	flags.BoolVar(&in.NeedsPerson, "needs-person", false, "only cards that need a person")
	flags.BoolVar(&in.Recent, "recent", false, "latest change first")
	pageFlags(cmd, &in.Limit, &in.After)
	offerValues(cmd, "lane", "open", "backlog", "ready", "in_progress", "in_review", "done", "cancelled")
	cmd.ValidArgsFunction = complete(c.boardNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Where = whereOf(args)
		return present(cmd, c, catalog.Cards, in, func(s *screen, page query.CardPage) {
			switch {
			case len(page.Cards) > 0:
				showRows(s, page.Cards)
			case flags.Changed("lane"):
				s.line("No card fits.")
			default:
				s.line("No open card fits. For finished ones, add --lane done,cancelled.")
			}
			showNext(s, page.Next)
		})
	}
	return cmd
}

// whereOf reads an optional account or repository.
func whereOf(args []string) query.Where {
	switch {
	case len(args) == 0:
		return query.Where{}
	case strings.Contains(args[0], "/"):
		return query.Where{Repo: args[0]}
	}
	return query.Where{Account: args[0]}
}

func pageFlags(cmd *cobra.Command, limit *int, after *string) {
	cmd.Flags().IntVar(limit, "limit", 0, "the most to list (default 50)")
	cmd.Flags().StringVar(after, "after", "", "go on from this `place`, which the page before gave")
}

func showNext(s *screen, next string) {
	if next != "" {
		s.line("\nThere are more: add --after %s", next)
	}
}

func showBoards(s *screen, boards []query.Board) {
	if len(boards) == 0 {
		s.line("No board is in reach. Install the App on a repository, or check the token's scope.")
		return
	}
	s.row("BOARD", "BACKLOG", "READY", "IN PROGRESS", "IN REVIEW", "DONE", "BLOCKED", "NEED A PERSON", "STATE")
	for _, b := range boards {
		if b.Paused {
			b.State += ", paused"
		}
		s.row(b.Repo, b.Lanes.Backlog, b.Lanes.Ready, b.Lanes.InProgress, b.Lanes.InReview, b.Lanes.Done, b.Blocked, b.NeedsPerson, b.State)
	}
}

func showRows(s *screen, rows []query.Row) {
	s.row("CARD", "LANE", "FLAGS", "TITLE", "NEXT")
	for _, row := range rows {
		s.row(row.Card, row.Lane, flagsOf(row), markdown.Cut(row.Title, maxCellTitle), row.NextAction)
	}
}

func flagsOf(row query.Row) string {
	var flags []string
	switch {
	case row.Blocked != nil:
		flags = append(flags, fmt.Sprintf("blocked (%s)", row.Blocked.Class))
	case row.NeedsPerson:
		flags = append(flags, "needs a person")
	case row.Waiting:
		flags = append(flags, "waiting")
	}
	if row.Critical {
		flags = append(flags, "critical")
	}
	return strings.Join(flags, ", ")
}
