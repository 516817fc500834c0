package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
)

// A suggester lists what an argument could be. One that fails suggests nothing.
type suggester func(ctx context.Context, typed string) ([]cobra.Completion, cobra.ShellCompDirective)

// complete takes a suggester for each argument.
func complete(each ...suggester) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// Cobra runs no hook before it completes.
		if len(args) >= len(each) || applyEnvironment(cmd.Flags()) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		names, directive := each[len(args)](cmd.Context(), typed)
		return names, directive | cobra.ShellCompDirectiveNoFileComp
	}
}

func (c *client) boardNames(ctx context.Context, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	page, _ := call(ctx, c, catalog.Boards, query.BoardsQuery{Local: true, Limit: query.MaxPage})
	for _, b := range page.Boards {
		names = append(names, string(b.Repo))
	}
	return names, cobra.ShellCompDirectiveDefault
}

// cardNames offers the boards first, and then the open cards of one.
func (c *client) cardNames(ctx context.Context, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	repo, _, hasRepo := strings.Cut(typed, "#")
	if !hasRepo {
		names, _ = c.boardNames(ctx, typed)
		for i := range names {
			names[i] += "#"
		}
		return names, cobra.ShellCompDirectiveNoSpace
	}
	page, _ := call(ctx, c, catalog.Cards, query.CardsQuery{Where: query.Where{Repo: repo}, Lane: "open", Limit: query.MaxPage})
	for _, row := range page.Cards {
		names = append(names, cobra.CompletionWithDesc(fmt.Sprintf("%s#%d", repo, row.Number), harmless(row.Title)))
	}
	return names, cobra.ShellCompDirectiveDefault
}

func verbNames(context.Context, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, verb := range board.Verbs() {
		names = append(names, string(verb))
	}
	return names, cobra.ShellCompDirectiveDefault
}

// offerValues completes a flag.
func offerValues(cmd *cobra.Command, flag string, values ...cobra.Completion) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
