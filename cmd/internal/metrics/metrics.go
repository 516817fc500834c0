// Package metrics measures a service for Prometheus. Every label has a small,
// fixed set of values, and none names an account or a repository.
package metrics

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/store"
)

// maxScrapes keeps a route that needs no token from taking the store's connections.
const maxScrapes = 3

// Metrics are those of one service. It is the handler of /metrics.
type Metrics struct {
	http.Handler
	webhooks, passes, calls *prometheus.CounterVec
	durations               *prometheus.HistogramVec
}

// New makes a registry of its own.
func New(db *store.Store) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(census{db}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: maxScrapes}),
		webhooks: counter("drover_webhooks_total", "Webhook deliveries, by event and the status answered. An unknown event is other.", "event", "code"),
		passes:   counter("drover_passes_total", "Passes over due subjects. The outcome is ok, failed, postponed by a rate limit, or interrupted.", "kind", "outcome"),
		calls:    counter("drover_github_requests_total", "Requests to GitHub. The kind is read, write, graphql or git, and code 0 means no answer.", "kind", "code"),
		durations: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "drover_pass_duration_seconds", Help: "Time that a pass took.", Buckets: prometheus.ExponentialBuckets(0.005, 3, 10),
		}, []string{"kind"}),
	}
}

// CountCall counts a request to GitHub.
func (m *Metrics) CountCall(kind string, status int) {
	m.calls.WithLabelValues(kind, strconv.Itoa(status)).Inc()
}

// Webhooks counts the deliveries that next answers.
func (m *Metrics) Webhooks(next http.Handler) http.Handler {
	counted := func(event string) http.Handler {
		return promhttp.InstrumentHandlerCounter(m.webhooks.MustCurryWith(prometheus.Labels{"event": event}), next)
	}
	// Anyone can send the header, so only known values become labels.
	other, known := counted("other"), map[string]http.Handler{}
	for _, event := range slices.Concat(setup.Events(true), []string{"installation", "installation_repositories", "ping"}) {
		known[event] = counted(event)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, found := known[r.Header.Get("X-GitHub-Event")]
		if !found {
			handler = other
		}
		handler.ServeHTTP(w, r)
	})
}

// Passes counts and times each of these passes.
func (m *Metrics) Passes(passes map[due.Kind]due.Pass) map[due.Kind]due.Pass {
	measured := map[due.Kind]due.Pass{}
	for kind, pass := range passes {
		measured[kind] = func(ctx context.Context, lease due.Lease) (time.Time, error) {
			timer, result := prometheus.NewTimer(m.durations.WithLabelValues(string(kind))), "failed" // which a panic leaves as it is
			defer func() {
				timer.ObserveDuration()
				m.passes.WithLabelValues(string(kind), result).Inc()
			}()
			again, err := pass(ctx, lease)
			result = outcome(err)
			return again, err
		}
	}
	return measured
}

func outcome(err error) string {
	switch _, postponed := errors.AsType[*due.Postponed](err); {
	case err == nil:
		return "ok"
	case postponed:
		return "postponed"
	case errors.Is(err, due.ErrLeaseLost), errors.Is(err, context.Canceled):
		return "interrupted"
	}
	return "failed"
}
