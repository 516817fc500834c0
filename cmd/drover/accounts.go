package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

func newAccountsCommand() *cobra.Command {
	cmd := newGroup("accounts", "Choose the organisations and users that are served")
	cmd.Long = "What you last did to an account here, or in the console, holds. For every other account, --accounts or the\n" +
		"App's credentials decide. A change reaches every replica, and needs no restart.\n" +
		"With --server, it takes a token with the role admin and the scope *."
	cmd.AddCommand(newAccountsAddCommand(), newAccountsDismissCommand(), newAccountsListCommand(), newAccountsRemoveCommand())
	return cmd
}

func newAccountsAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "add ACCOUNT",
		Short:   "Serve an account",
		Long:    "Whoever can write to its repositories can then run code on every runner whose token reaches it.",
		Example: "  drover accounts add globex",
		Args:    named("the name of an organisation or a user"),
	}
	c := newClient(cmd)
	var in commands.NewAccount
	cmd.Flags().Int64Var((*int64)(&in.ID), "id", 0, "GitHub's `id` of the account, for one that has taken over the name of another")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Name = args[0]
		return present(cmd, c, catalog.AddAccount, in, func(s *screen, added commands.AddedAccount) {
			if added.Installed {
				s.line("Serving %s.", added.Name)
				return
			}
			s.line("Added %s. It is served once the App is installed there.", added.Name)
			showInstallSteps(s, added.Links)
		})
	}
	return cmd
}

func showInstallSteps(s *screen, links accounts.Links) {
	if links.Install == "" {
		return
	}
	s.line("A private App can be installed on its owner alone. If yours is, choose \"Make public\" at %s", links.Visibility)
	s.line("An owner of the account then installs it at %s", links.Install)
}

func newAccountsRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove ACCOUNT", Short: "Stop serving an account; its cards wait", Args: named("the name of the account")}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return present(cmd, c, catalog.RemoveAccount, commands.AccountName{Name: args[0]}, func(s *screen, out commands.AccountName) {
			s.line("Removed %s. Its jobs stop, and its cards wait until you add it again.", out.Name)
		})
	}
	return cmd
}

func newAccountsDismissCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "dismiss ACCOUNT...", Short: "Stop listing accounts as waiting, without serving them"}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("drover accounts dismiss takes the names of waiting accounts, from 'drover accounts list'")
		}
		return present(cmd, c, catalog.DismissAccounts, commands.Dismissal{Names: args}, func(s *screen, out commands.Dismissal) {
			s.line("Dismissed %s. 'drover accounts add' still serves a dismissed account.", strings.Join(out.Names, ", "))
		})
	}
	return cmd
}

func newAccountsListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the accounts that are served, that wait and that were dismissed", Args: cobra.NoArgs}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return present(cmd, c, catalog.Accounts, struct{}{}, showAccounts)
	}
	return cmd
}

func showAccounts(s *screen, list query.AccountList) {
	s.row("ACCOUNT", "STATE", "WHY")
	for _, account := range list.Accounts {
		why := "your decision"
		if account.Settings {
			why = "the service's settings"
		}
		s.row(account.Name, strings.ReplaceAll(string(account.State), "_", " "), why)
	}
	for _, account := range list.Waiting {
		s.row(account.Name, "waiting", whyUnserved(account, "it has installed the App"))
	}
	for _, account := range list.Dismissed {
		s.row(account.Name, "dismissed", whyUnserved(account, "your decision"))
	}
	if list.MoreWaiting > 0 {
		s.line("And %d more are waiting.", list.MoreWaiting)
	}
	if list.Anyone {
		s.line("The settings serve anyone who installs the App, unless you remove them.")
	}
}

func whyUnserved(account query.WaitingAccount, otherwise string) string {
	switch {
	case account.Namesake:
		return "it is not the account that was served under this name"
	case account.Formerly != "":
		return "it was served as " + string(account.Formerly)
	}
	return otherwise
}
