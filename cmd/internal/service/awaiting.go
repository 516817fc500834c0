package service

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/runner"
)

// vaultPoll is the time between looks for credentials, which any process may save.
const vaultPoll = 500 * time.Millisecond

// As gives c the App that these credentials are for.
func (c Config) As(credentials setup.Credentials) (_ Config, err error) {
	c.WebhookSecret, c.Accounts, c.PublicURL = credentials.WebhookSecret, credentials.Accounts, credentials.PublicURL
	c.GitHub, err = github.Connect(credentials, c.Now)
	return c, err
}

// Awaiting is a service whose App comes from setup, and so may not exist yet.
// It serves the setup pages, and all else from when the credentials appear.
type Awaiting struct {
	Handler http.Handler

	config      Config
	credentials func(context.Context) (setup.Credentials, error)
	stopping    chan struct{}

	mu      sync.Mutex
	service *Service
	// app is the service's. It is final once setup can no longer put another in its place.
	app   int64
	final bool
}

// Await wires a service that has no App in c. It asks credentials for one until
// the answer is not setup.ErrNoApp.
func Await(c Config, flow *setup.Flow, credentials func(context.Context) (setup.Credentials, error)) *Awaiting {
	a := &Awaiting{config: c, credentials: credentials, stopping: make(chan struct{})}
	withoutApp := handlers.WithoutApp(c.Store.Health, c.Log)
	a.Handler = handlers.WithSetup(flow, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch service, err := a.Service(r.Context()); {
		case err == nil:
			service.Handler.ServeHTTP(w, r)
		case errors.Is(err, setup.ErrNoApp):
			withoutApp.ServeHTTP(w, r)
		default:
			c.Log.Error("cannot use the App's credentials", "error", err)
			http.Error(w, "the service cannot answer now; its log says why", http.StatusServiceUnavailable)
		}
	}), c.Log)
	return a
}

// Service gives the service, or setup.ErrNoApp.
func (a *Awaiting) Service(ctx context.Context) (*Service, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.final {
		return a.service, nil
	}
	credentials, err := a.credentials(ctx)
	if err != nil {
		return nil, err
	}
	if a.service == nil || credentials.ID != a.app {
		config, err := a.config.As(credentials)
		if err != nil {
			return nil, err
		}
		a.service = wire(config, a.stopping)
		a.app = credentials.ID
	}
	a.final = !credentials.Provisional
	return a.service, nil
}

// work does the background work of the App that is in use.
func (a *Awaiting) work(ctx context.Context) error {
	service, err := a.await(ctx)
	for service != nil && err == nil {
		var running sync.WaitGroup
		workCtx, stop := context.WithCancel(ctx)
		current := service
		running.Go(func() { current.work(workCtx) })
		service = a.awaitSuccessor(ctx, current)
		stop()
		running.Wait()
		if service != nil {
			// The former App may have used up the pass that was meant for this one.
			err = a.config.Store.MarkDue(context.WithoutCancel(ctx), due.App())
		}
	}
	return err
}

// awaitSuccessor gives the service of another App, or nil once ctx ends.
func (a *Awaiting) awaitSuccessor(ctx context.Context, current *Service) *Service {
	for {
		if service, err := a.Service(ctx); err == nil && service != current {
			return service
		}
		var again <-chan time.Time
		if !a.isFinal(current) {
			again = time.After(vaultPoll)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-again:
		}
	}
}

func (a *Awaiting) isFinal(service *Service) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.final && a.service == service
}

func (a *Awaiting) await(ctx context.Context) (*Service, error) {
	for {
		if service, err := a.Service(ctx); !errors.Is(err, setup.ErrNoApp) {
			return service, err
		}
		select {
		case <-ctx.Done():
			return nil, nil
		case <-time.After(vaultPoll):
		}
	}
}

func (a *Awaiting) resident() resident {
	return resident{handler: a.Handler, stopping: a.stopping, begin: a.config.Store.CatchUp, await: a.await, work: a.work}
}

// Serve is Service.Serve, with background work from when there is an App.
func (a *Awaiting) Serve(ctx context.Context, listener net.Listener) error {
	return a.resident().serve(ctx, listener)
}

// ServeWithRunner starts its runner once there is an App.
func (a *Awaiting) ServeWithRunner(ctx context.Context, listener net.Listener, config runner.Config) error {
	return a.resident().serveWithRunner(ctx, listener, config)
}
