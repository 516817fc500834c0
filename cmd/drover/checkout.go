package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/cmd/drover/internal/takeover"
)

func newCheckoutCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "checkout CARD",
		Short: "Put a card's latest work on a local branch",
		Long: "Run it in your clone. It fetches the card's latest work, finished or not, with your own git\n" +
			"credentials, and says how to hand it back. Your changes and commits are never touched.",
		Example: "  drover checkout 12\n  drover checkout acme/app#12",
	}
	cmd.Flags().StringVar(&from, "from", "", "take the work on this `ref` instead of the latest")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("drover checkout takes " + aCard)
		}
		named, err := cardOrNumber(args[0])
		if err != nil {
			return err
		}
		clone, card, err := takeover.Locate(cmd.Context(), ".", named)
		if err != nil {
			return err
		}
		all, err := clone.Fetch(cmd.Context(), card)
		if err != nil {
			return err
		}
		chosen := slices.IndexFunc(all, func(work takeover.Work) bool { return from == "" || work.Name == from })
		switch {
		case len(all) == 0:
			return fmt.Errorf("%s has no work for issue %d yet", clone.Remote, card.Number)
		case chosen < 0:
			return fmt.Errorf("--from %q has none of the card's work; without it, the choices are listed", from)
		}
		work := all[chosen]
		outcome, err := clone.Take(cmd.Context(), card, work)
		if err != nil {
			return err
		}
		s := newScreen(cmd.OutOrStdout())
		s.line("The branch %s has %s, from %s.", outcome.Branch, work.Source, moment(work.At))
		if outcome.Stayed != "" {
			s.line("You are not on it, because %s. When you are ready: git switch %s", outcome.Stayed, outcome.Branch)
		}
		section(s, "Other work, for --from", slices.Delete(all, chosen, chosen+1), func(other takeover.Work) { s.row(other.Name, moment(other.At)) })
		s.line(handingBack, card.Number, clone.Remote, outcome.Branch, card.Branch)
		return s.flush()
	}
	return cmd
}

const handingBack = `
To keep coders off it meanwhile, comment '/drover block I have it' on #%d.
To hand it back:
  1. git push %s %s:%s
  2. If it is finished and has no pull request, open one from that branch.
  3. Comment '/drover retry'. Drover sees the pull request through, or else has a coder carry on from your commits.`

func cardOrNumber(typed string) (forge.IssueRef, error) {
	number, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(typed), "#"))
	if err != nil || number < 1 {
		return forge.ParseIssueRef(typed)
	}
	return forge.IssueRef{Number: number}, nil
}
