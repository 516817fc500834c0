package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/store"
)

const minLease = time.Second

type serveFlags struct {
	app         appFlags
	store       storeFlags
	runner      runnerFlags
	listen      string
	lease, poll time.Duration
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service",
		Long: "The service watches GitHub, hands jobs to runners and opens the pull requests.\n" +
			"With --coder it starts a runner too, so that one command serves a single box.",
		Example: "  drover serve --app-id 12345 --private-key app.pem --accounts acme --coder 'opencode acp'",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.serve(cmd.Context()) },
	}
	flags.app.register(cmd.Flags())
	flags.store.register(cmd.Flags())
	flags.runner.register(cmd.Flags())
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:8787", "`address` to listen on")
	cmd.Flags().DurationVar(&flags.lease, "lease", service.DefaultLease, "how long a runner may be silent before its job is offered to another")
	cmd.Flags().DurationVar(&flags.poll, "poll", 0, fmt.Sprintf("time between looks at GitHub (default %s, or %s with webhooks)", service.DefaultPoll, service.DefaultSweep))
	return cmd
}

func (f *serveFlags) serve(ctx context.Context) error {
	if f.lease < minLease || f.poll < 0 {
		return errors.New("--lease must be at least 1s, and --poll cannot be negative")
	}
	app, accounts, err := f.app.connect()
	if err != nil {
		return err
	}
	return f.store.with(ctx, func(db *store.Store) error {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --listen", err)
		}
		drover := service.New(service.Config{
			Store: db, GitHub: app, WebhookSecret: f.app.webhookSecret, Accounts: accounts,
			Lease: f.lease, Poll: f.poll, Now: time.Now, Log: slog.Default(),
		})
		slog.Info("serving", "url", service.LocalURL(listener), "webhooks", f.app.webhookSecret != "", "accounts", accounts)
		if len(f.runner.coders) == 0 {
			return drover.Serve(ctx, listener)
		}
		dir, err := f.store.folder()
		if err != nil {
			return err
		}
		return drover.ServeWithRunner(ctx, listener, f.runner.config("", "", filepath.Join(dir, "runner")))
	})
}
