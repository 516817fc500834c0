package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/store"
)

type consoleFlags struct {
	store    storeFlags
	app      appFlags
	listener listenFlags
	signOut  bool
}

func newConsoleCommand() *cobra.Command {
	var flags consoleFlags
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Print a one-time link that signs you in to the console as the operator",
		Long:  "It opens the service's store, so run it where the service runs, with the same settings. The link works for an hour.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.store.withExisting(cmd.Context(), func(db *store.Store) error {
				return flags.print(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), db)
			})
		},
	}
	flags.store.register(cmd.Flags())
	cmd.Flags().StringVar(&flags.app.publicURL, "public-url", "", "`URL` at which your browser reaches the service (default: that of the service that is running)")
	cmd.Flags().StringVar(&flags.listener.address, "listen", usualAddress, "`address` that the service listens on; it chooses among replicas")
	cmd.Flags().BoolVar(&flags.signOut, "sign-out-all", false, "first sign everyone out, and void all earlier links")
	return cmd
}

func (f *consoleFlags) print(ctx context.Context, out, warnings io.Writer, db *store.Store) error {
	base, err := f.base(ctx, warnings, db)
	if err != nil {
		return err
	}
	if f.signOut {
		if err := db.EndSessions(ctx); err != nil {
			return err
		}
	}
	link, err := consoleLink(ctx, db, base)
	if err == nil {
		_, err = fmt.Fprintln(out, link)
	}
	return err
}

// base is where the browser is to go.
func (f *consoleFlags) base(ctx context.Context, warnings io.Writer, db *store.Store) (string, error) {
	_, public, err := f.app.addresses()
	if public != "" || err != nil {
		return public, err
	}
	started, err := db.Addresses(ctx)
	if err != nil {
		return "", err
	}
	if running, found := f.findRunning(ctx, started); found {
		return cmp.Or(running.Public, running.Listen), nil
	}
	if len(started) > 0 && started[0].Public != "" { // It may run on another machine.
		return started[0].Public, nil
	}
	expected, err := f.expectedBase(ctx)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(warnings, "No service of this store answers on this machine, so the link's address is a guess. Start 'drover serve', or give --public-url.")
	return expected, err
}

// findRunning prefers the service on the port of --listen, and then the one that started last.
func (f *consoleFlags) findRunning(ctx context.Context, started []store.Address) (running store.Address, found bool) {
	_, port, _ := net.SplitHostPort(f.listener.address) // An address without a port prefers none.
	for _, address := range started {
		isNamed := strings.HasSuffix(address.Listen, ":"+port)
		if (isNamed || !found) && isListening(ctx, address.Listen) {
			running = address
			found = true
		}
	}
	return running, found
}

func isListening(ctx context.Context, url string) bool {
	_, host, _ := strings.Cut(url, "://")
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", host)
	return err == nil && conn.Close() == nil
}

// expectedBase is where a service that is not running would be, with these settings.
func (f *consoleFlags) expectedBase(ctx context.Context) (string, error) {
	file, err := f.store.vault()
	if err != nil {
		return "", err
	}
	stored, err := file.Load(ctx)
	if err != nil && !errors.Is(err, setup.ErrNoApp) {
		return "", err
	}
	address := f.listener.address
	if stored.PublicURL == "" && strings.HasSuffix(address, ":0") {
		return "", errors.New("no service of this store is running here, so its port is not known; start 'drover serve' first")
	}
	if port, everywhere := strings.CutPrefix(strings.TrimPrefix(address, "0.0.0.0"), ":"); everywhere {
		address = "127.0.0.1:" + port
	}
	return cmp.Or(stored.PublicURL, "http://"+address), nil
}

func consoleLink(ctx context.Context, db *store.Store, base string) (string, error) {
	return (&session.Sessions{Store: db, Now: time.Now}).NewLink(ctx, base)
}

// offerConsole is for a single box. What replicas print is often collected, and read by many.
func (f *serveFlags) offerConsole(ctx context.Context, out io.Writer, db *store.Store, base string) error {
	if f.store.file() == "" {
		return nil
	}
	link, err := consoleLink(ctx, db, base)
	if err == nil {
		_, err = fmt.Fprintf(out, "\nOpen the console with this one-time link; `drover console` prints another:\n\n    %s\n\n", link)
	}
	return err
}
