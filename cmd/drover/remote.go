package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

func newRemoteCommand() *cobra.Command {
	cmd := newGroup("remote", "Have other Drovers' boards join this one's")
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
	cmd.Flags().StringVar(&in.Token, "remote-token", "", "a read token of the remote's; better given as DROVER_REMOTE_TOKEN")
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
	cmd := &cobra.Command{Use: "list", Short: "List the remotes, and whether they answer", Args: cobra.NoArgs}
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
}
