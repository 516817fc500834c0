package provider

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/gateway"
	"github.com/drover/drover/runner/internal/process"
)

// placeholder begins what an agent has in place of a key.
const placeholder = "the-runner-adds-the-key"

// route gathers the credentials for one provider.
type route struct {
	plan   *plan
	keys   map[string]gateway.Key
	header http.Header
}

func (p *plan) newRoute() *route {
	return &route{plan: p, keys: map[string]gateway.Key{}, header: http.Header{}}
}

// hide returns the placeholder for key.
func (r *route) hide(key string) string {
	r.plan.forget(key)
	return r.add(gateway.Fixed(key))
}

// hideHelper returns the placeholder for the key that a command prints.
func (r *route) hideHelper(args ...string) string {
	env := slices.Concat(process.Environment(), r.plan.own.list())
	return r.add(&gateway.Helper{Args: args, Env: env})
}

func (r *route) add(key gateway.Key) string {
	name := fmt.Sprintf("%s-%d", placeholder, len(r.keys)+1)
	r.keys[name] = key
	return name
}

// hideVariables puts placeholders in those of the variables that are set.
func (r *route) hideVariables(names ...string) {
	for _, name := range names {
		if key := r.plan.take(name); key != "" {
			r.plan.env[name] = r.hide(key)
		}
	}
}

// addHeaders takes "Name: value" entries.
func (r *route) addHeaders(entries []string) {
	for _, entry := range entries {
		if name, value, found := strings.Cut(entry, ":"); found {
			r.header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
}

// open returns the address that the agent is to use in place of base. That is base
// itself where there is nothing to keep from it.
func (r *route) open(base string) string {
	p := r.plan
	upstream, err := url.Parse(strings.TrimSpace(base))
	if err != nil || upstream.Host == "" || !isWebAddress(upstream.String()) {
		p.fail("its provider's base URL must start with https:// or http://")
		return ""
	}
	if len(r.keys)+len(r.header) == 0 && upstream.User == nil && upstream.RawQuery == "" {
		p.allow(base)
		return base
	}
	if p.serve == nil {
		p.hold("its key", base)
		return base
	}
	// The job's own proxy variables have lost their passwords, so the runner's come next.
	transport := gateway.Transport(func(name string) string { return cmp.Or(p.own[name], os.Getenv(name)) })
	local, err := p.serve(gateway.Route{Upstream: upstream, Keys: r.keys, Header: r.header, Transport: transport})
	if err != nil {
		p.fail("listen for its requests: %w", err)
	}
	if !slices.Contains(p.access.Routed, upstream.Host) {
		p.access.Routed = append(p.access.Routed, upstream.Host)
	}
	return local
}
