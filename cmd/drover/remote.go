package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

func newRemoteCommand() *cobra.Command {
	cmd := newGroup("remote", "Read other Drovers' boards, and hand work to them")
	cmd.AddCommand(newRemoteAddCommand(), newRemoteListCommand(), newRemoteRemoveCommand())
	return cmd
}

func newRemoteAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "add NAME URL",
		Short:   "Add a remote, or give one a new address or token",
		Example: "  DROVER_REMOTE_TOKEN=drv_… drover portfolio remote add ghes https://drover.corp.example",
	}
	c := newClient(cmd)
	var in commands.NewRemote
	cmd.Flags().StringVar(&in.Token, "remote-token", "", "a token of the remote's, with the role dispatch or read; better given as DROVER_REMOTE_TOKEN")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 2 || in.Token == "" {
			return errors.New("drover portfolio remote add takes a name, the remote's URL, and one of its tokens as DROVER_REMOTE_TOKEN")
		}
		in.Name, in.URL = args[0], args[1]
		return present(cmd, c, catalog.AddRemote, in, func(s *screen, remote query.RemoteState) { showRemotes(s, remote) })
	}
	return cmd
}

func newRemoteListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the remotes, whether they answer, and what waits for them", Args: cobra.NoArgs}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return present(cmd, c, catalog.Remotes, struct{}{}, func(s *screen, list query.RemoteList) { showRemotes(s, list.Remotes...) })
	}
	return cmd
}

func newRemoteRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Forget a remote", Args: named("the name of the remote")}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return present(cmd, c, catalog.RemoveRemote, commands.RemoteName{Name: args[0]}, func(s *screen, out commands.RemoteName) { s.line("Removed %s.", out.Name) })
	}
	return cmd
}

func showRemotes(s *screen, remotes ...query.RemoteState) {
	s.row("REMOTE", "URL", "STATE")
	for _, remote := range remotes {
		state := "up"
		if !remote.Up {
			state = "unknown: " + cmp.Or(remote.Problem, "it has not answered yet")
		}
		s.row(remote.Name, remote.URL, state)
	}
	for _, remote := range remotes {
		s.queued(remote.Name, remote.Queued)
	}
}

func (s *screen) queued(remote string, queued []query.Queued) {
	section(s, "Not yet taken by "+remote, queued, func(q query.Queued) {
		s.row(moment(q.At), q.Card, cmp.Or(string(q.Verb), q.Title), string(q.By), q.Waiting)
	})
}

// provenance comes before a remote's card, so that nobody takes an old view for the present.
func (s *screen) provenance(from query.Provenance) {
	if !from.Up {
		s.line("The remote %s does not answer. This is the card as it was at %s, %s ago.", from.Name, moment(from.ReadAt), span(time.Since(from.ReadAt).Seconds()))
	}
	s.queued(from.Name, from.Queued)
	if !from.Up || len(from.Queued) > 0 {
		s.line("")
	}
}
