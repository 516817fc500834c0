package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

const (
	followPause = 500 * time.Millisecond
	aCard       = "a card, as owner/repo#12, by its URL, or in a checkout as 12"
)

func newLogsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "logs CARD",
		Short:   "Print what the coders and the gate did for a card",
		Example: "  drover logs 12 -f\n  drover logs acme/app#12\n  drover logs https://github.com/acme/app/issues/12",
		Args:    named(aCard),
	}
	c := newClient(cmd)
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing until the card is done or cancelled")
	cmd.ValidArgsFunction = complete(c.cardNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		printer := logPrinter{client: c, out: cmd.OutOrStdout()}
		printer.next.Card = portfolio.Name(args[0])
		if err := printer.print(cmd.Context(), *follow); cmd.Context().Err() == nil {
			return err
		}
		return nil
	}
	return cmd
}

// logPrinter prints each part of a card's transcripts once.
type logPrinter struct {
	*client
	out  io.Writer
	next query.TranscriptQuery
	// run is the attempt whose heading was printed last, until its outcome has been.
	run   *query.Run
	begun job.Attempt
	// last is the entry before, so that pieces of one text are joined.
	last job.Entry
}

func (p *logPrinter) print(ctx context.Context, follow bool) error {
	for {
		card, err := call(ctx, p.client, catalog.Card, p.next.CardQuery)
		if err != nil {
			return err
		}
		if err := p.catchUp(ctx); err != nil {
			return err
		}
		if !follow || card.Lane.Finished() {
			p.line("== %s. %s", cmp.Or(card.Lane.Title(), "Planned"), card.NextAction)
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(followPause):
		}
	}
}

func (p *logPrinter) catchUp(ctx context.Context) error {
	for more := true; more; {
		part, err := call(ctx, p.client, catalog.Transcript, p.next)
		if err != nil || part.Run == nil {
			return err
		}
		if p.next.After, more = part.Cursor, part.More; !p.json {
			p.printPart(part)
		} else if len(part.Entries) > 0 {
			if err := output(p.out, p.client, part, nil); err != nil {
				return err
			}
		}
	}
	if p.run != nil && !p.run.Live {
		p.endRun()
	}
	return nil
}

func (p *logPrinter) printPart(part query.Transcript) {
	if run := part.Run; run.Attempt != p.begun {
		p.endRun()
		p.run, p.begun = run, run.Attempt
		p.line("== %s on %s, %s", run.Kind, run.Runner, run.StartedAt.Local().Format(time.DateTime))
	} else if p.run != nil {
		p.run = run
	}
	p.printEntries(part.Entries)
}

func (p *logPrinter) printEntries(entries []job.Entry) {
	for _, entry := range entries {
		if !entry.Continues(p.last) {
			p.endLine()
			fmt.Fprintf(p.out, "%s %-7s ", entry.At.Local().Format(time.TimeOnly), harmless(string(entry.Kind)))
		}
		fmt.Fprint(p.out, harmless(entry.Text))
		p.last = entry
	}
}

func (p *logPrinter) endRun() {
	if p.run != nil {
		p.line("-- %s", outcomeOf(*p.run))
		p.run = nil
	}
}

func outcomeOf(run query.Run) string {
	switch result := run.Result; {
	case run.Live:
		return "running"
	case result == nil && run.Usage.Seconds == 0:
		return "stopped, or taken over"
	case result == nil:
		return "stopped, or taken over, after " + spending(run.Usage)
	case result.Asks():
		return "asked a question after " + spending(run.Usage)
	case result.Failure != nil:
		return "failed: " + result.Failure.Error()
	}
	outcome := "finished in " + spending(run.Result.Usage)
	if search := run.Result.Search; search != nil {
		outcome += ". " + search.String()
	}
	return outcome
}

func spending(used job.Usage) string {
	return fmt.Sprintf("%.0fs, at a reported cost of $%.2f", used.Seconds, used.CostUSD)
}

func (p *logPrinter) line(format string, args ...any) {
	if !p.json {
		p.endLine()
		fmt.Fprintln(p.out, harmless(fmt.Sprintf(format, args...)))
	}
}

func (p *logPrinter) endLine() {
	if p.last.Kind != "" && !strings.HasSuffix(p.last.Text, "\n") {
		fmt.Fprintln(p.out)
	}
	p.last = job.Entry{}
}
