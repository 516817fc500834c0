// Package handlers is everything that reaches the service over HTTP.
package handlers

import (
	"log/slog"
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/handlers/internal/api"
	"github.com/drover/drover/handlers/internal/gitrelay"
	"github.com/drover/drover/handlers/internal/runnerapi"
	"github.com/drover/drover/handlers/internal/webhook"
)

// Config is what the handlers call.
type Config struct {
	// WebhookSecret is empty to switch /webhook off.
	WebhookSecret string
	Accounts      access.Scope
	// Bot gives the App's own login, or nothing while that is not known.
	Bot   func() board.Login
	Hints due.Sink

	Tokens     access.Tokens
	Dispatcher *dispatch.Dispatcher
	Git        gitrelay.Upstream
	Cards      *query.Cards
	Log        *slog.Logger
}

// New returns the service's one handler.
func New(c Config) http.Handler {
	mux := http.NewServeMux()
	if c.WebhookSecret != "" {
		mux.Handle("POST /webhook", &webhook.Handler{Secret: []byte(c.WebhookSecret), Accounts: c.Accounts, Bot: c.Bot, Sink: c.Hints, Log: c.Log})
	}
	(&runnerapi.API{Dispatcher: c.Dispatcher, Tokens: c.Tokens, Log: c.Log}).Register(mux)
	(&gitrelay.Relay{Dispatcher: c.Dispatcher, Tokens: c.Tokens, Upstream: c.Git, Log: c.Log}).Register(mux)
	(&api.API{Cards: c.Cards, Tokens: c.Tokens, Log: c.Log}).Register(mux)
	return mux
}
