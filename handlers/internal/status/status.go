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

const pingTimeout = 3 * time.Second

var (
	//go:embed home.html
	files embed.FS
	home  = page.Parse[bool](files, "home.html")
)

// Status serves / and /healthz.
type Status struct {
	// Ping asks the store.
	Ping func(context.Context) error
	// HasApp is false while the service waits for setup.
	HasApp bool
	Log    *slog.Logger
}

// Register adds the routes.
func (s *Status) Register(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { home.Write(w, http.StatusOK, "", s.HasApp) })
	mux.HandleFunc("GET /healthz", s.health)
}

func (s *Status) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), pingTimeout)
	defer cancel()
	if err := s.Ping(ctx); err != nil {
		s.Log.Error("the store does not answer", "error", err)
		http.Error(w, "the store does not answer", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
