package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover/drover/app/retention"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/infra/vault"
	"github.com/drover/drover/runner"
	"github.com/drover/drover/store"
)

const minLease = time.Second

type serveFlags struct {
	app         appFlags
	store       storeFlags
	runner      runnerFlags
	listener    listenFlags
	runnerDir   string
	setupSecret string
	lease, poll time.Duration
	keep        retention.Periods
}

// server is a service that has its App, or one that awaits it.
type server interface {
	Serve(ctx context.Context, listener net.Listener) error
	ServeWithRunner(ctx context.Context, listener net.Listener, config runner.Config) error
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service",
		Long: "The service watches GitHub, hands jobs to runners and opens the pull requests.\n" +
			"The first time, it prints a link to a page that creates its GitHub App.\n" +
			"With --coder or --settings it starts a runner too, so that one command serves a single box.",
		Example: "  drover serve --coder claude\n  drover serve --app-id 12345 --private-key app.pem --accounts acme",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.serve(cmd.Context(), cmd.OutOrStdout()) },
	}
	flags.app.register(cmd.Flags())
	flags.store.register(cmd.Flags())
	flags.runner.register(cmd.Flags())
	flags.listener.register(cmd.Flags())
	cmd.Flags().StringVar(&flags.runnerDir, "runner-dir", "", "`folder` of the runner that --coder starts (default: --dir with -runner appended)")
	cmd.Flags().StringVar(&flags.setupSecret, "setup-secret", "", "`secret` of the setup link, of 20 characters or more (default: a random one)")
	cmd.Flags().DurationVar(&flags.lease, "lease", service.DefaultLease, "how long a runner may be silent before its job is offered to another")
	cmd.Flags().DurationVar(&flags.poll, "poll", 0, fmt.Sprintf("time between looks at GitHub (default %s, or %s with webhooks)", service.DefaultPoll, service.DefaultSweep))
	cmd.Flags().Uint16Var((*uint16)(&flags.keep.History), "history-days", uint16(retention.Default.History), "`days` that events and attempts are kept; 0 is for ever")
	cmd.Flags().Uint16Var((*uint16)(&flags.keep.Transcripts), "transcript-days", uint16(retention.Default.Transcripts), "`days` that transcripts are kept; 0 is as long as history")
	return cmd
}

func (f *serveFlags) serve(ctx context.Context, out io.Writer) error {
	if f.lease < minLease || f.poll < 0 {
		return errors.New("--lease must be at least 1s, and --poll cannot be negative")
	}
	if f.runner.given() {
		if err := runner.Verify(ctx, f.runner.config("", "", "")); err != nil {
			return err
		}
	}
	spareMemory()
	file, err := f.store.vault()
	if err != nil && !f.app.given() {
		return err
	}
	config := service.Config{Lease: f.lease, Poll: f.poll, Keep: f.keep, Now: time.Now, Log: slog.Default()}
	credentials, err := f.app.credentials(ctx, file)
	if errors.Is(err, setup.ErrNoApp) {
		if credentials.GitHub, credentials.PublicURL, err = f.app.addresses(); err == nil {
			err = file.Prepare()
		}
	} else if err == nil {
		config, err = config.As(credentials)
	}
	if err != nil {
		return err
	}
	listener, err := f.listener.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()

	return f.store.with(ctx, func(db *store.Store) error {
		config.Store = db
		base := cmp.Or(credentials.PublicURL, service.LocalURL(listener))
		if err := db.NoteAddress(ctx, store.Address{Listen: service.LocalURL(listener), Public: credentials.PublicURL}); err != nil {
			return err
		}
		var drover server
		if f.app.given() {
			drover = service.New(config)
		} else {
			flow := f.setupFlow(db, file, credentials)
			if err := f.invite(ctx, out, flow, base, credentials.App); err != nil {
				return err
			}
			drover = service.Await(config, flow, func(ctx context.Context) (setup.Credentials, error) { return f.app.credentials(ctx, file) })
		}
		if config.GitHub != nil {
			if err := f.offerConsole(ctx, out, db, base); err != nil {
				return err
			}
		}
		slog.Info("serving", "url", service.LocalURL(listener), "webhooks", config.WebhookSecret != "", "accounts", config.Accounts)
		if config.GitHub != nil && credentials.PublicURL != "" && config.WebhookSecret == "" {
			slog.Warn("polling despite --public-url; webhooks need --webhook-secret too")
		}
		return f.run(ctx, drover, listener)
	})
}

// spareMemory suits a service whose heap is small, and so cheap to collect.
func spareMemory() {
	runtime.MemProfileRate = 0
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

func (f *serveFlags) setupFlow(db *store.Store, file vault.File, known setup.Credentials) *setup.Flow {
	return &setup.Flow{
		Vault: file, Store: db, GitHub: github.Registrar{URLs: github.URLs(known.GitHub)},
		Site: known.GitHub, PublicURL: known.PublicURL, Now: time.Now,
	}
}

// invite prints the link while setup is open. It stays out of the log, which is often shipped elsewhere.
func (f *serveFlags) invite(ctx context.Context, out io.Writer, flow *setup.Flow, base string, app setup.App) error {
	secret, err := flow.Open(ctx, f.setupSecret)
	switch {
	case errors.Is(err, setup.ErrClosed):
		return nil
	case err != nil:
		return err
	case app.ID == 0:
		_, err = fmt.Fprintf(out, "\nDrover needs a GitHub App. Create it with this one-time link:\n\n    %s\n\n", setup.Link(base, secret))
	default:
		_, err = fmt.Fprintf(out, "\nSetup is not finished. Install the App at %s\nThis one-time link leads there, and through the rest:\n\n    %s\n\n",
			app.InstallURL(), setup.Link(base, secret))
	}
	return err
}

func (f *serveFlags) run(ctx context.Context, drover server, listener net.Listener) error {
	if !f.runner.given() {
		return drover.Serve(ctx, listener)
	}
	config, err := f.localRunner()
	if err != nil {
		return err
	}
	return drover.ServeWithRunner(ctx, listener, config)
}

// localRunner is the runner on the service's own machine, whose coders must not
// find the service's secrets.
func (f *serveFlags) localRunner() (runner.Config, error) {
	dir, err := f.store.folder()
	if err != nil {
		return runner.Config{}, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return runner.Config{}, err
	}
	config := f.runner.config("", "", cmp.Or(f.runnerDir, dir+"-runner"))
	config.Hidden = []string{dir}
	if db := f.store.file(); db != "" {
		config.Hidden = append(config.Hidden, db, db+"-wal", db+"-shm")
	}
	credentials, err := f.store.vault()
	config.Credentials = slices.DeleteFunc([]string{string(credentials), f.app.keyFile(), f.listener.key}, func(path string) bool { return path == "" })
	return config, err
}
