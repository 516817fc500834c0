package hub

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// Config describes a hub. Only Dir is required.
type Config struct {
	// Dir holds the bare repositories.
	Dir string
	// Now dates everything, drives the rate limits and judges the App's JSON web tokens.
	// Other tokens expire by the wall clock; see Hub.ExpireTokens.
	Now func() time.Time
	// Permissions and Events are the App's. The defaults are all that the hub knows.
	Permissions Permissions
	Events      []string
	// NoApp starts without an App, for the manifest flow to create.
	NoApp bool
	// OnExchange and OnDelivery see every API call and webhook, concurrently.
	OnExchange func(Exchange)
	OnDelivery func(Delivery)
}

// Hub is a running simulated GitHub. It is safe for concurrent use.
type Hub struct {
	cfg     Config
	url     string
	gitPath string
	server  *http.Server
	stop    context.CancelFunc
	running sync.WaitGroup
	outbox  *outbox
	traffic traffic

	// mu guards all that follows and all that it points to. A request holds it
	// throughout, so each is atomic.
	mu            sync.Mutex
	lastID        int64
	apps          []*app
	app           *app                // the one of apps that can have installations
	accounts      map[string]*account // by lower-case login
	repos         map[string]*repo    // by lower-case full name, former ones too
	installations []*installation
	tokens        map[string]*principal
	nodes         map[string]node
	limits        RateLimits
	quirks        Quirks
	actions       *app // stands for GitHub Actions
	privateApp    *app // stands for an App that only its owner can see
	downloads     map[string]download
	uploads       map[string]upload // by path
	projects      []*project
	forks         []forking
	visitor       *account // at the browser
	site          http.Handler
}

// Start serves a new, empty hub on a free loopback port.
func Start(cfg Config) (*Hub, error) {
	if cfg.Dir == "" {
		return nil, errors.New("the simulated GitHub needs a folder for its repositories")
	}
	var err error
	if cfg.Dir, err = filepath.Abs(cfg.Dir); err != nil {
		return nil, err
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	h := &Hub{
		cfg:       cfg,
		lastID:    1 << 31, // GitHub's ids no longer fit in 32 bits
		accounts:  map[string]*account{},
		repos:     map[string]*repo{},
		tokens:    map[string]*principal{},
		nodes:     map[string]node{},
		downloads: map[string]download{},
		uploads:   map[string]upload{},
		limits:    RateLimits{PerHour: 5000},
		site:      http.NotFoundHandler(),
		outbox:    newOutbox(cfg.OnDelivery),
		traffic:   traffic{lastRead: map[string]Exchange{}},
	}
	if h.gitPath, err = exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("the simulated GitHub needs git: %w", err)
	}
	if !cfg.NoApp {
		if err := h.registerDefaultApp(); err != nil {
			return nil, err
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		stop()
		return nil, fmt.Errorf("start the simulated GitHub: %w", err)
	}
	h.url, h.stop = "http://"+listener.Addr().String(), stop
	h.server = &http.Server{
		Handler:           h.handler(),
		ReadHeaderTimeout: time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	h.running.Go(func() { _ = h.server.Serve(listener) })
	h.running.Go(func() { h.outbox.run(ctx) })
	return h, nil
}

// Close stops the hub and drops undelivered webhooks. The repositories stay in Dir.
func (h *Hub) Close() error {
	h.stop()
	err := h.server.Close()
	h.running.Wait()
	h.traffic.drain()
	return err
}

// URL is the root of the web pages and of git, without a final slash.
func (h *Hub) URL() string { return h.url }

// APIURL is the root of the REST API, without a final slash.
func (h *Hub) APIURL() string { return h.url + restPrefix }

// GraphQLURL is the GraphQL endpoint.
func (h *Hub) GraphQLURL() string { return h.url + graphQLPath }

// SetPages serves every path that is not the API's, git's or the App's, such as an issue's page.
func (h *Hub) SetPages(site http.Handler) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.site = site
}

func (h *Hub) otherPages() http.Handler {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.site
}

// now has GitHub's resolution, so that events of one second tie.
func (h *Hub) now() time.Time { return h.cfg.Now().UTC().Truncate(time.Second) }

// entity is what every thing on GitHub has.
type entity struct {
	id      int64
	nodeID  string
	created time.Time
}

func (h *Hub) newEntity(prefix string) entity {
	h.lastID++
	return entity{h.lastID, prefix + "_kw" + strconv.FormatInt(h.lastID, 36), h.now()}
}

// fullID is the id as GraphQL's BigInt, which travels as a string.
func (e entity) fullID() string { return strconv.FormatInt(e.id, 10) }
