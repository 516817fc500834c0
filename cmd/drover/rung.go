package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

func newRungCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rung CARD NAME",
		Short: "Try one rung of the solve ladder on a card, and change nothing",
		Long: "A runner builds the card with that rung alone, in worktrees that it then throws away. Nothing is pushed,\n" +
			"and the card stays as it is. NAME is attempt, best-of-k, tree-search, fusion or max.\n" +
			"The exit status is 0 if a candidate passes the tests.",
		Example: "  drover rung acme/app#12 best-of-k\n  drover rung acme/app#12 attempt --tier 2",
	}
	c := newClient(cmd)
	tier := cmd.Flags().Int("tier", 1, "least tier of coder")
	cmd.ValidArgsFunction = complete(c.cardNames, rungNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 2 {
			return fmt.Errorf("drover rung takes %s, and one of the rungs %v", aCard, job.Rungs())
		}
		ctx := cmd.Context()
		queued, err := call(ctx, c, catalog.TryRung, commands.NewTrial{Card: portfolio.Name(args[0]), Rung: job.Rung(args[1]), Tier: job.Tier(*tier)})
		if err != nil {
			return err
		}
		printer := logPrinter{client: c, out: cmd.OutOrStdout()}
		trial, err := printer.followTrial(ctx, queued.Trial)
		if ctx.Err() != nil {
			return errors.New("the trial goes on; run this again to follow it")
		} else if err != nil {
			return err
		}
		return cmp.Or(output(cmd.OutOrStdout(), c, trial, showTrial), whyUnsolved(trial))
	}
	return cmd
}

func rungNames(context.Context, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, rung := range job.Rungs() {
		names = append(names, string(rung))
	}
	return names, cobra.ShellCompDirectiveDefault
}

// followTrial prints the transcript until the trial is over.
func (p *logPrinter) followTrial(ctx context.Context, id job.ID) (query.Trial, error) {
	defer p.endLine()
	for next, waiting := (query.TrialQuery{Trial: id}), ""; ; {
		trial, err := call(ctx, p.client, catalog.Trial, next)
		if err != nil {
			return trial, err
		}
		if trial.Waiting != "" && trial.Waiting != waiting {
			p.line("%s", trial.Waiting)
		}
		if next.From, waiting = trial.Next, trial.Waiting; !p.json {
			p.printEntries(trial.Entries)
		}
		if trial.More {
			continue
		}
		if trial.State == board.Finished || trial.State == board.Stopped {
			trial.Entries = []job.Entry{}
			return trial, nil
		}
		select {
		case <-ctx.Done():
			return trial, ctx.Err()
		case <-time.After(followPause):
		}
	}
}

func showTrial(s *screen, trial query.Trial) {
	if trial.Result == nil || trial.Result.Search == nil {
		return
	}
	section(s, "Candidates", trial.Result.Search.Candidates, func(c job.Candidate) {
		from := "from the base"
		if c.Parent != 0 {
			from = fmt.Sprint("from ", c.Parent)
		}
		s.row(c.Number, from, c.Coder, cmp.Or(c.Problem, "tests: "+string(c.Tests)))
	})
	s.line("\n%s It took %s on %s, at a reported cost of $%.2f, and changed nothing.",
		trial.Result.Search, span(trial.Result.Usage.Seconds), trial.Runner, trial.Result.Usage.CostUSD)
}

func whyUnsolved(trial query.Trial) error {
	switch result := trial.Result; {
	case result == nil:
		return fmt.Errorf("the runner %s went away before the trial had ended", harmless(trial.Runner))
	case result.Failure != nil:
		return errors.New(harmless(result.Failure.Reason))
	case result.Search == nil || result.Search.Outcome != job.Solved:
		return errors.New("no candidate passed the tests")
	}
	return nil
}
