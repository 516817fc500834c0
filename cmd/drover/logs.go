package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/store"
)

const followPause = 500 * time.Millisecond

func newLogsCommand() *cobra.Command {
	var (
		where  storeFlags
		follow bool
	)
	cmd := &cobra.Command{
		Use:     "logs CARD",
		Short:   "Print what the coders and the gate did for a card",
		Example: "  drover logs acme/app#12 -f\n  drover logs https://github.com/acme/app/issues/12",
		Args:    named("a card, as owner/repo#12 or by its URL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ref, err := board.ParseIssueRef(args[0])
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			return where.withExisting(ctx, func(db *store.Store) error {
				printer := logPrinter{db: db, out: cmd.OutOrStdout(), printed: map[job.Attempt]*printedRun{}}
				if err := printer.print(ctx, ref, follow); ctx.Err() == nil {
					return err
				}
				return nil
			})
		},
	}
	where.register(cmd.Flags())
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the card is done or cancelled")
	return cmd
}

// logPrinter prints each part of a card's transcripts once.
type logPrinter struct {
	db      *store.Store
	out     io.Writer
	printed map[job.Attempt]*printedRun
	// last is the kind of the entry before, so that pieces of one text are joined.
	last job.EntryKind
}

type printedRun struct {
	entries int
	ended   bool
}

func (p *logPrinter) print(ctx context.Context, ref board.IssueRef, follow bool) error {
	for {
		_, card, err := p.db.FindCard(ctx, ref.Repo, ref.Number)
		if err != nil {
			return err
		}
		runs, err := p.db.Runs(ctx, card.Key)
		if err != nil {
			return err
		}
		for _, run := range runs {
			if err := p.printRun(ctx, run); err != nil {
				return err
			}
		}
		if !follow || card.Lane == board.Done || card.Lane == board.Cancelled {
			p.line("== %s. %s", card.Lane.Title(), card.Shown().NextAction)
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(followPause):
		}
	}
}

func (p *logPrinter) printRun(ctx context.Context, run query.Run) error {
	printed := p.printed[run.Attempt]
	if printed == nil {
		printed = &printedRun{}
		p.printed[run.Attempt] = printed
		p.line("== %s on %s, %s", run.Kind, run.Runner, run.StartedAt.Local().Format(time.DateTime))
	}
	entries, err := p.db.Transcript(ctx, run.Attempt, printed.entries)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if flows := entry.Kind == job.MessageEntry || entry.Kind == job.ThoughtEntry; !flows || entry.Kind != p.last {
			p.endLine()
			fmt.Fprintf(p.out, "%s %-7s ", entry.At.Local().Format(time.TimeOnly), harmless(string(entry.Kind)))
		}
		fmt.Fprint(p.out, harmless(entry.Text))
		p.last = entry.Kind
	}
	if printed.entries += len(entries); !run.Live && !printed.ended {
		printed.ended = true
		p.line("-- %s", outcomeOf(run.Result))
	}
	return nil
}

func outcomeOf(result *job.Result) string {
	switch {
	case result == nil:
		return "stopped, or taken over"
	case result.Failure != nil:
		return "failed: " + result.Failure.Error()
	}
	return fmt.Sprintf("finished in %.0fs, at a reported cost of $%.2f", result.Usage.Seconds, result.Usage.CostUSD)
}

func (p *logPrinter) line(format string, args ...any) {
	p.endLine()
	fmt.Fprintln(p.out, harmless(fmt.Sprintf(format, args...)))
}

func (p *logPrinter) endLine() {
	if p.last != "" {
		fmt.Fprintln(p.out)
		p.last = ""
	}
}

// harmless keeps a coder's text from driving the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
