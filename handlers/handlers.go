// Package handlers is everything that reaches the service over HTTP.
package handlers

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers/internal/console"
	"github.com/drover/drover/handlers/internal/gitrelay"
	"github.com/drover/drover/handlers/internal/runnerapi"
	setuppages "github.com/drover/drover/handlers/internal/setup"
	"github.com/drover/drover/handlers/internal/status"
	"github.com/drover/drover/handlers/internal/webhook"
)

// Config is what the handlers call.
type Config struct {
	// WebhookSecret is empty to switch /webhook off.
	WebhookSecret string
	Accounts      *accounts.Gate
	// Bot gives the App's own login, or nothing while that is not known.
	Bot   func() forge.Login
	Hints due.Sink

	Tokens     access.Tokens
	Dispatcher *dispatch.Dispatcher
	Git        gitrelay.Upstream
	UseCases   catalog.UseCases
	Console    Console

	// Health asks the store whether it can take work.
	Health  func(context.Context) error
	Metrics Metrics
	Log     *slog.Logger
}

// Console is what the pages for people call, besides the use cases.
type Console struct {
	Health   *health.Health
	Sessions *session.Sessions
	// PublicURL is empty for a service that is wherever a request says.
	PublicURL string
	Now       func() time.Time
}

// Metrics serves /metrics.
type Metrics interface {
	http.Handler
	// Webhooks counts the deliveries that next answers.
	Webhooks(next http.Handler) http.Handler
}

// New returns the service's one handler.
func New(c Config) http.Handler {
	mux := http.NewServeMux()
	if c.WebhookSecret != "" {
		mux.Handle("POST "+setup.WebhookPath, c.Metrics.Webhooks(&webhook.Handler{Secret: []byte(c.WebhookSecret), Accounts: c.Accounts, Bot: c.Bot, Sink: c.Hints, Log: c.Log}))
	}
	(&runnerapi.API{Dispatcher: c.Dispatcher, Tokens: c.Tokens, Log: c.Log}).Register(mux)
	(&gitrelay.Relay{Dispatcher: c.Dispatcher, Tokens: c.Tokens, Upstream: c.Git, Log: c.Log}).Register(mux)
	registerTransports(mux, c)
	(&console.Console{
		Cases: c.UseCases, Health: c.Console.Health, Sessions: c.Console.Sessions, PublicURL: c.Console.PublicURL, Now: c.Console.Now, Log: c.Log,
	}).Register(mux)
	(&status.Status{Health: c.Health, Log: c.Log}).Register(mux)
	mux.Handle("GET /metrics", c.Metrics)
	return mux
}

// WithoutApp stands in for New until the service has an App.
func WithoutApp(health func(context.Context) error, log *slog.Logger) http.Handler {
	mux := http.NewServeMux()
	(&status.Status{Health: health, Log: log}).Register(mux)
	mux.HandleFunc("GET /{$}", status.AwaitSetup)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Drover is not set up yet; open the link that `drover serve` printed", http.StatusServiceUnavailable)
	})
	return mux
}

// WithSetup puts the setup pages in front of a handler.
func WithSetup(flow *setup.Flow, next http.Handler, log *slog.Logger) http.Handler {
	mux := http.NewServeMux()
	(&setuppages.Pages{Flow: flow, Log: log}).Register(mux)
	mux.Handle("/", next)
	return mux
}
