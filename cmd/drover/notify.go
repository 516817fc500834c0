package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/prose"
)

// urlVariable has no flag, because arguments show in the shell's history and in ps.
const urlVariable = "DROVER_NOTIFY_URL"

func newNotifyCommand() *cobra.Command {
	cmd := newGroup("notify", "Tell a chat channel or any URL what needs a person")
	cmd.AddCommand(newNotifyAddCommand(), newNotifyListCommand(), newNotifyRemoveCommand(), newNotifyTestCommand())
	return cmd
}

func newNotifyAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Add a destination, which gets what happens from now on",
		Long: "The URL is a secret, so it is no argument. Paste it when you are asked, pipe it in, or set " + urlVariable + ".\n" +
			"An incoming webhook of Slack, Mattermost or Discord gets messages for people. Any other URL gets JSON,\n" +
			"signed as Standard Webhooks says, and its signing secret is printed once.\n\n" + describeEvents(),
		Example: "  drover notify add team --digest 08:30 --zone Europe/Berlin\n" +
			"  drover notify add deploys --scope acme/app --events merged < url.txt",
	}
	c := newClient(cmd)
	var in notify.NewDestination
	flags := cmd.Flags()
	flags.StringVar(&in.Format, "format", "", "slack or json (default: slack for a URL of Slack, Mattermost or Discord, and otherwise json)")
	flags.StringSliceVar(&in.Scope, "scope", nil, "`account` or owner/name that it is told of, with REMOTE: in front for a remote's; repeatable (default: all)")
	flags.StringSliceVar(&in.Events, "events", nil, "`names` of events, or default, all or none (default: what needs a person)")
	flags.StringVar(&in.Digest, "digest", "", "`time` of a daily digest of what merged, what waits and what it cost, such as 08:30")
	flags.StringVar(&in.Zone, "zone", "", "time `zone` of the digest, such as Europe/Berlin (default: UTC)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) != 1 || strings.Contains(args[0], "://") {
			return errors.New("drover notify add takes only a name; the URL is a secret, so paste it when you are asked, pipe it in, or set " + urlVariable)
		}
		in.Name = args[0]
		in.URL, err = readURL(cmd)
		if err != nil {
			return err
		}
		return present(cmd, c, catalog.AddDestination, in, showAdded)
	}
	return cmd
}

func describeEvents() string {
	var usual, others strings.Builder
	for _, choice := range notify.Choices {
		list := &others
		if choice.Default {
			list = &usual
		}
		fmt.Fprintf(list, "\n  %-15s %s", choice.Event, choice.Meaning)
	}
	return "The default events, each sent once for each cause:" + usual.String() + "\n\nFurther events, as in --events default,merged:" + others.String()
}

func readURL(cmd *cobra.Command) (string, error) {
	if given := os.Getenv(urlVariable); given != "" {
		return given, nil
	}
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(cmd.InOrStdin(), 2*notify.MaxURL)) }
	input := int(os.Stdin.Fd())
	if settings, err := term.GetState(input); err == nil {
		fmt.Fprint(cmd.ErrOrStderr(), "Paste the URL (it is not shown): ")
		defer fmt.Fprintln(cmd.ErrOrStderr())
		// An interrupt leaves the read under way, and so the echo off.
		defer func() { _ = term.Restore(input, settings) }()
		read = func() ([]byte, error) { return term.ReadPassword(input) }
	}
	typed, err := interruptibly(cmd.Context(), read)
	if err == nil && strings.TrimSpace(string(typed)) == "" {
		err = errors.New("no URL was given; paste it when you are asked, pipe it in, or set " + urlVariable)
	}
	return string(typed), err
}

func interruptibly(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var typed []byte
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return typed, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func showAdded(s *screen, added notify.AddedDestination) {
	showDestinations(s, added.ListedDestination)
	s.line("")
	if added.Boards == 0 {
		s.line("Its scope covers no board yet. Compare it with 'drover boards'.")
	}
	if added.Secret != "" {
		s.line("Messages are signed with this secret. It is shown only now:\n\n  %s\n", added.Secret)
	}
	s.line("Added %s, for %s. Try it with 'drover notify test %s'.", added.Name, prose.Counted(added.Boards, "board"), added.Name)
}

func newNotifyListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the destinations, and whether messages get through", Args: cobra.NoArgs}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return present(cmd, c, catalog.Destinations, struct{}{}, func(s *screen, list notify.DestinationList) {
			if len(list.Destinations) == 0 {
				s.line("There are no destinations. Add one with 'drover notify add NAME'.")
				return
			}
			showDestinations(s, list.Destinations...)
			s.line("")
			for _, d := range list.Destinations {
				s.line("%s: %s", d.Name, d.Summary)
			}
		})
	}
	return cmd
}

func showDestinations(s *screen, destinations ...notify.ListedDestination) {
	s.row("NAME", "FORMAT", "SCOPE", "EVENTS", "DIGEST", "STATE")
	for _, d := range destinations {
		s.row(d.Name, d.Format, strings.Join(d.Scope, ","), d.EventNames(), d.Digest, d.State)
	}
}

func newNotifyRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Remove a destination, with what it has yet to be sent", Args: named("the name of the destination")}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return present(cmd, c, catalog.RemoveDestination, notify.DestinationName{Name: args[0]}, func(s *screen, out notify.DestinationName) {
			s.line("Removed %s.", out.Name)
		})
	}
	return cmd
}

func newNotifyTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test NAME",
		Short: "Send a destination a message now",
		Long: "If it arrives, a failing destination gets what it has missed, and a stopped one goes on from now.\n" +
			"With --server the service sends it, and otherwise this command does. Exit 1 means that it did not arrive.",
		Args: named("the name of the destination"),
	}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := call(cmd.Context(), c, catalog.TestDestination, notify.DestinationToTest{DestinationName: notify.DestinationName{Name: args[0]}})
		if err != nil {
			return err
		}
		err = output(cmd.OutOrStdout(), c, result, func(s *screen, _ notify.DestinationTest) { s.line("%s", result.Summary) })
		if err == nil && !result.Delivered {
			return errReported
		}
		return err
	}
	return cmd
}
