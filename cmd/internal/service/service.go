// Package service wires the store, GitHub, the use cases and the handlers into
// Drover's service, for every way of running it.
package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/handlers"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/store"
)

// Defaults of a Config.
const (
	DefaultLease = time.Minute
	// DefaultPoll is the time between looks at GitHub without webhooks, and
	// DefaultSweep the time with them.
	DefaultPoll, DefaultSweep = 30 * time.Second, 10 * time.Minute
)

const shutdownGrace = 10 * time.Second

// Config is what a service is made from.
type Config struct {
	Store         *store.Store
	GitHub        *github.App
	WebhookSecret string
	Accounts      access.Scope
	// Lease and Poll are zero for their defaults.
	Lease, Poll time.Duration
	Now         func() time.Time
	Log         *slog.Logger
}

// Service is a handler, and the background work that goes with it.
type Service struct {
	Handler http.Handler
	Worker  *due.Worker

	store    *store.Store
	stopping chan struct{}
}

// New wires a service, and starts nothing.
func New(c Config) *Service {
	lease, interval := cmp.Or(c.Lease, DefaultLease), cmp.Or(c.Poll, DefaultPoll)
	if c.WebhookSecret != "" {
		interval = cmp.Or(c.Poll, DefaultSweep)
	}
	installations := &reconcile.Installations{Store: c.Store, GitHub: c.GitHub, Accounts: c.Accounts, Interval: interval, Now: c.Now, Log: c.Log}
	repositories := &reconcile.Repositories{Store: c.Store, GitHub: c.GitHub, Interval: interval, Now: c.Now}
	cards := &reconcile.Cards{Store: c.Store, GitHub: c.GitHub, Now: c.Now, Log: c.Log}
	queues := &dispatch.Queues{Store: c.Store, Grace: lease / 4, Now: c.Now}

	s := &Service{store: c.Store, stopping: make(chan struct{})}
	s.Worker = &due.Worker{
		Store: c.Store, Lease: lease / 4, Now: c.Now, Log: c.Log,
		Passes: map[due.Kind]due.Pass{
			due.KindApp:          installations.AppPass,
			due.KindInstallation: installations.Pass,
			due.KindRepository:   repositories.Pass,
			due.KindLabels:       repositories.LabelsPass,
			due.KindQueue:        queues.Pass,
			due.KindCard:         cards.Pass,
		},
	}
	s.Handler = handlers.New(handlers.Config{
		WebhookSecret: c.WebhookSecret, Accounts: c.Accounts, Bot: c.GitHub.KnownBot, Hints: c.Store,
		Tokens:     c.Store,
		Dispatcher: &dispatch.Dispatcher{Store: c.Store, GitHub: c.GitHub, Lease: lease, Stopping: s.stopping, Now: c.Now, Log: c.Log},
		Git:        c.GitHub,
		Cards:      &query.Cards{Store: c.Store},
		Log:        c.Log,
	})
	return s
}

// Serve is the resident service. When ctx ends it takes no more requests, and
// lets those under way and the running passes finish.
func (s *Service) Serve(ctx context.Context, listener net.Listener) error {
	if err := s.store.CatchUp(ctx); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: s.Handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		s.Worker.Run(ctx)
		return nil
	})
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		close(s.stopping)
		graceCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(graceCtx) != nil {
			return server.Close()
		}
		return nil
	})
	return group.Wait()
}
