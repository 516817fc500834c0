package network

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"

	"github.com/drover/drover/app/job"
)

// proxy is the HTTP proxy of one child. It does not look inside a tunnel.
type proxy struct {
	Access
	// upstream returns the proxy that leads to a URL, or nil for none.
	upstream  func(*url.URL) (*url.URL, error)
	transport *http.Transport
}

// route is how an allowed request gets to its host.
type route struct {
	host job.Host
	port int
	// inside says that the host is the job's own loopback.
	inside bool
	// named hosts may have any address.
	named bool
	// via is the upstream proxy, or nil.
	via *url.URL
}

type routeKey struct{}

func newProxy(access Access, env []string) *proxy {
	p := &proxy{Access: access, upstream: findUpstream(access.Proxy, env)}
	routeOf := func(ctx context.Context) route { return ctx.Value(routeKey{}).(route) }
	p.transport = &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) { return routeOf(r.Context()).via, nil },
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return p.dial(ctx, routeOf(ctx), address)
		},
		DisableCompression: true,
	}
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	target := *r.URL
	if r.Method == http.MethodConnect {
		target.Scheme = "https"
	}
	way, err := p.route(r.Context(), &target)
	if err != nil {
		p.fail(w, err)
		return
	}
	if r.Method == http.MethodConnect {
		p.tunnel(w, r, way)
		return
	}
	relay := httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery }, // Rewriting drops what Go cannot parse.
		Transport: p.transport,
		ModifyResponse: func(*http.Response) error {
			p.reached(way)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, err) },
		ErrorLog:     log.New(io.Discard, "", 0), // The child sees a download break off.
	}
	relay.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), routeKey{}, way)))
}

// RoundTrip sends a request of the runner's by the rules for the child's.
func (p *proxy) RoundTrip(r *http.Request) (*http.Response, error) {
	way, err := p.route(r.Context(), r.URL)
	if err != nil {
		return nil, err
	}
	return p.transport.RoundTrip(r.WithContext(context.WithValue(r.Context(), routeKey{}, way)))
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request, way route) {
	outside, err := p.connect(r.Context(), way)
	if err != nil {
		p.fail(w, err)
		return
	}
	p.reached(way)
	inside, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = outside.Close() // The child has gone.
		return
	}
	// A failed write shows again in join.
	_, _ = io.WriteString(inside, "HTTP/1.1 200 OK\r\n\r\n")
	_, _ = io.CopyN(outside, buffered, int64(buffered.Reader.Buffered()))
	join(r.Context(), inside, outside)
}

// route decides on a request by its host's name. A name that is not allowed is
// never looked up, since the lookup alone would carry words out.
func (p *proxy) route(ctx context.Context, target *url.URL) (route, error) {
	host, err := job.ParseHost(target.Host)
	if err != nil || strings.HasPrefix(string(host), "*") {
		return route{}, errors.New("this is Drover's proxy, and the request names no host")
	}
	way := route{host: host, port: portIn(target), named: Covers(p.Named, host)}
	switch {
	case host.IsLoopback() && (p.Network.IsPrivate() || p.Network.holds(way.port)):
		way.inside = true
		return way, nil
	case way.named:
	case Covers(p.Quiet, host) && !Covers(p.Allowed, host):
		return way, Refusal{Host: host}
	case p.Guard != nil && p.Guard.IsRegistry(host):
		way.named = true
	case host.IsLocal():
		return way, Refusal{Host: host, Local: true}
	case p.AnyPublic, Covers(p.Allowed, host):
	case p.Guard == nil || !p.Guard.Allows(ctx, host):
		return way, Refusal{Host: host}
	}
	way.via, err = p.upstream(target)
	if err == nil && way.via != nil && !way.named && resolvesLocally(ctx, host.Name()) {
		return way, Refusal{Host: host, Local: true}
	}
	return way, err
}

func portIn(target *url.URL) int {
	if port, err := strconv.Atoi(target.Port()); err == nil {
		return port
	}
	if target.Scheme == "http" {
		return 80
	}
	return 443
}

func (p *proxy) reached(way route) {
	if p.Guard != nil && p.AnyPublic && !way.named && !way.inside {
		p.Guard.Reached(way.host)
	}
}

func (p *proxy) fail(w http.ResponseWriter, err error) {
	refusal, refused := errors.AsType[Refusal](err)
	if !refused {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	if p.Guard != nil && !Covers(p.Quiet, refusal.Host) {
		p.Guard.Refused(refusal)
	}
	http.Error(w, refusal.Error(), http.StatusForbidden)
}
