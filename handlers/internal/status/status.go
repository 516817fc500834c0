// Package status says how the service is, to people and to load balancers.
package status

import (
	"context"
	"embed"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/drover/drover/handlers/internal/page"
)

// pingTimeout is how long the store gets to answer `/healthz`.
//
//drover:limit service
const pingTimeout = 3 * time.Second

var (
	//go:embed home.html
	files embed.FS
	home  = page.Parse[struct{}](files, "home.html")
)

// Status serves /healthz.
type Status struct {
	// Health asks the store whether it can take work.
	Health func(context.Context) error
	Log    *slog.Logger
}

// Register adds the route.
func (s *Status) Register(mux *http.ServeMux) { mux.HandleFunc("GET /healthz", s.health) }

// AwaitSetup stands in for the console until there is an App.
func AwaitSetup(w http.ResponseWriter, _ *http.Request) { home.Write(w, http.StatusOK, "", struct{}{}) }

func (s *Status) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), pingTimeout)
	defer cancel()
	if err := s.Health(ctx); err != nil {
		s.Log.Error("the store cannot take work", "error", err)
		http.Error(w, "the store does not answer, or takes no writes", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
