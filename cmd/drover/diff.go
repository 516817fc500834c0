package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

func diffFlags(cmd *cobra.Command, in *query.DiffQuery) {
	cmd.Flags().StringVar((*string)(&in.Since), "since", "", "start after this `cursor`, or now")
	cmd.Flags().StringVar(&in.Consumer, "consumer", "", "go on from where this `name` left off, and remember how far it gets")
	cmd.Flags().BoolVar(&in.All, "all", false, "every event, with who did it")
}

func newDiffCommand() *cobra.Command {
	cmd, c := newOverviewCommand("diff", "List what has changed")
	cmd.Example = "  drover portfolio diff --consumer standup"
	var in query.DiffQuery
	diffFlags(cmd, &in)
	cmd.Flags().IntVar(&in.Limit, "limit", 0, "the most events to list (default 100)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Where = whereOf(args)
		diff, err := call(cmd.Context(), c, catalog.Diff, in)
		if err != nil {
			return err
		}
		if err := output(cmd.OutOrStdout(), c, diff, showDiff); err != nil {
			return err
		}
		return c.saveCursor(cmd.Context(), in.Consumer, diff.Cursor)
	}
	return cmd
}

func showDiff(s *screen, diff query.Diff) {
	for _, change := range diff.Events {
		showChange(s, change)
	}
	switch {
	case diff.More:
		s.line("\nThere are more after cursor %s.", diff.Cursor)
	case len(diff.Events) == 0:
		s.line("Nothing has changed since cursor %s.", diff.Cursor)
	default:
		s.line("\nThat is all, up to cursor %s.", diff.Cursor)
	}
}

func showChange(s *screen, change query.Change) {
	s.row(moment(change.At), cmp.Or(string(change.Card), string(change.Repo)), change.Type, string(change.By), cmp.Or(change.Detail, change.Title))
}

func newWatchCommand() *cobra.Command {
	cmd, c := newOverviewCommand("watch", "Print changes as they happen")
	var in query.DiffQuery
	diffFlags(cmd, &in)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Where = whereOf(args)
		err := c.watch(cmd.Context(), in, func(change query.Change) error {
			if err := output(cmd.OutOrStdout(), c, change, showChange); err != nil {
				return err
			}
			// A cursor that cannot be saved now is overtaken by the next, and loses no event.
			if err := c.saveCursor(cmd.Context(), in.Consumer, change.Cursor); err != nil && cmd.Context().Err() == nil {
				cmd.PrintErrln("drover: cannot save the cursor:", err)
			}
			return nil
		})
		if cmd.Context().Err() != nil {
			return nil
		}
		return err
	}
	return cmd
}

// saveCursor comes after printing, so that a crash repeats events and skips none.
func (c *client) saveCursor(ctx context.Context, consumer string, cursor query.Cursor) (err error) {
	if consumer != "" {
		_, err = call(ctx, c, catalog.SaveCursor, commands.ConsumerCursor{Consumer: consumer, Cursor: cursor})
	}
	return err
}
