// Package gateway keeps credentials from an agent that needs them. The agent gets
// a local address and a placeholder, and the gateway puts the key in its place on
// the way to one upstream.
package gateway

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/drover/drover/runner/internal/secret"
)

// Gateway serves the routes of one session.
type Gateway struct {
	// secrets learns each key that is used.
	secrets *secret.Set

	mu     sync.Mutex
	routes map[string]*Route
}

// New returns a gateway without routes.
func New(secrets *secret.Set) *Gateway {
	return &Gateway{secrets: secrets, routes: map[string]*Route{}}
}

// Route leads to one upstream.
type Route struct {
	// Upstream is the base of all requests. Its user and query are added to each.
	Upstream *url.URL
	// Keys are by the placeholders that stand for them.
	Keys map[string]Key
	// Header is added to each request.
	Header http.Header
	// AnyCall lifts the limit to the calls that ask a model.
	AnyCall   bool
	Transport http.RoundTripper
}

// Add returns the path below which the gateway serves route. It cannot be guessed,
// because others may share the loopback.
func (g *Gateway) Add(route Route) string {
	name := rand.Text()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.routes[name] = &route
	return "/" + name + route.Upstream.EscapedPath()
}

// Close drops the connections that the routes keep open.
func (g *Gateway) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, route := range g.routes {
		(&http.Client{Transport: route.Transport}).CloseIdleConnections()
	}
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	g.mu.Lock()
	route := g.routes[name]
	g.mu.Unlock()
	path := strings.TrimPrefix(r.URL.Path, "/"+name)
	switch {
	case route == nil:
		refuse(w, http.StatusNotFound, "the runner has no such route")
	case r.Header.Get("Upgrade") != "":
		// A key could not be masked in a WebSocket's frames. At this status Codex turns to POST at once.
		refuse(w, http.StatusUpgradeRequired, "the runner passes no WebSocket on")
	case !route.allows(r.Method, path):
		refuse(w, http.StatusForbidden, fmt.Sprintf("the runner does not pass on %s %s", r.Method, path))
	default:
		(&exchange{Route: route, prefix: "/" + name, learned: g.secrets}).serve(w, r)
	}
}

// refuse answers in the form of error that the providers share, so that agents show the message.
func refuse(w http.ResponseWriter, status int, message string) {
	type problem struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]problem{"error": {Type: "runner_error", Message: message}}) // The agent may have gone.
}
