package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

func newOnboardCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "onboard [OWNER/REPO]", Short: "Check that a repository is fit for agents, and propose the safe fixes"}
	c := newClient(cmd)
	cmd.ValidArgsFunction = complete(c.boardNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return c.startChore(cmd, catalog.Onboard, args)
	}
	return cmd
}

// startChore follows the chore's card until its job is done, unless JSON is asked for.
func (c *client) startChore(cmd *cobra.Command, op catalog.Operation[commands.ChoreRequest, commands.ChoreCard], args []string) error {
	if len(args) == 0 {
		here, err := c.boardHere(cmd.Context(), "")
		if err != nil {
			return err
		}
		args = []string{string(here)}
	}
	if len(args) != 1 || !strings.Contains(args[0], "/") {
		return errors.New("name one repository, as owner/repo")
	}
	chore, err := call(cmd.Context(), c, op, commands.ChoreRequest{Repo: forge.RepoName(args[0])})
	if err != nil {
		return err
	}
	if err := output(cmd.OutOrStdout(), c, chore, showChore); err != nil || c.json || chore.URL == "" {
		return err
	}
	return c.followChore(cmd, chore)
}

func showChore(s *screen, chore commands.ChoreCard) {
	if s.line("%s", chore); chore.URL != "" {
		s.line("%s", chore.URL)
	}
}

const chorePace = 500 * time.Millisecond

func (c *client) followChore(cmd *cobra.Command, chore commands.ChoreCard) error {
	for said := ""; ; {
		card, err := call(cmd.Context(), c, catalog.Card, query.CardQuery{Card: chore.Card})
		switch {
		case err != nil:
			return err
		case card.PR != nil || card.Lane.Finished():
			return output(cmd.OutOrStdout(), c, card, showChoreEnd)
		case card.Blocked != nil && card.Blocked.Class.NeedsPerson():
			return fmt.Errorf("%s is blocked: %s", card.Card, harmless(card.Blocked.Reason+"\n"+card.NextAction))
		case card.NextAction != said:
			said = card.NextAction
			fmt.Fprintln(cmd.ErrOrStderr(), harmless(said))
		}
		select {
		case <-cmd.Context().Done():
			return nil
		case <-time.After(chorePace):
		}
	}
}

func showChoreEnd(s *screen, card query.Card) {
	section(s, "Checkup", card.Checkup, s.observation)
	for _, seen := range card.Checkup {
		if seen.Output != "" {
			s.line("\n%s", strings.TrimSpace(seen.Output))
		}
	}
	if s.line(""); card.PR == nil {
		s.line("Next: %s", card.NextAction)
	} else {
		s.line("Pull request: %s/pull/%d", strings.TrimSuffix(card.URL, fmt.Sprint("/issues/", card.Number)), *card.PR)
	}
}

func (s *screen) observation(seen job.Observation) { s.row(seen.State, seen.Topic, seen.Text) }
