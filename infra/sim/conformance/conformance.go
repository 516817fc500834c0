// Package conformance checks what a simulated GitHub is asked, answers and
// sends against GitHub's published schemas. That holds the product and the
// simulator to the same outside standard.
package conformance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv" //nolint:depguard // this package is itself only for tests
)

const (
	restFile    = "@octokit/openapi/generated/api.github.com.json"
	graphQLFile = "@octokit/graphql-schema/schema.graphql"
)

func installed(file string) string {
	return filepath.Join(testenv.Root(), "testdata", "npm", "node_modules", filepath.FromSlash(file))
}

// Watch makes t fail if the traffic of the hub started from cfg departs from
// the schemas. It skips t where they are not installed. Call it before
// arranging the hub's Close, so that the verdict comes after.
func Watch(t testing.TB, cfg *hub.Config) *Recorder {
	t.Helper()
	testenv.NPM(t, restFile)
	testenv.NPM(t, graphQLFile)
	r := &Recorder{}
	cfg.OnExchange, cfg.OnDelivery = r.exchange, r.delivery
	t.Cleanup(func() {
		for _, problem := range r.Problems() {
			t.Errorf("does not conform to GitHub's schemas: %s", problem)
		}
	})
	return r
}

// WatchIfInstalled is Watch for a test that is worth running without the schemas.
func WatchIfInstalled(t testing.TB, cfg *hub.Config) {
	t.Helper()
	if _, err := os.Stat(installed(restFile)); err == nil {
		Watch(t, cfg)
	}
}

// Recorder keeps a hub's traffic. It judges it only when asked, so that
// watching does not slow the hub down.
type Recorder struct {
	mu      sync.Mutex
	records map[string]record // by content, so that a repeat is judged once
}

type record struct {
	subject string
	check   func() error
}

func (r *Recorder) keep(subject, content string, check func() error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.records == nil {
		r.records = map[string]record{}
	}
	r.records[subject+content] = record{subject, check}
}

func (r *Recorder) exchange(x hub.Exchange) {
	subject, request := x.Method+" "+x.Route, fmt.Sprint(x.Params, x.Query.Encode(), x.Body)
	if x.Route == "" {
		subject += x.Path
	}
	// A person may send nonsense, as long as it is refused.
	if x.App || x.Status < 300 && x.Route != hub.GraphQL {
		r.keep(subject, request, func() error { return checkRequest(x) })
	}
	if x.Route != "" && x.Route != hub.GraphQL && !x.Injected {
		r.keep(subject, fmt.Sprint(x.Status, string(x.Response)), func() error { return checkResponse(x) })
	}
}

func (r *Recorder) delivery(d hub.Delivery) {
	r.keep("webhook "+webhookName(d), string(d.Payload), func() error { return checkDelivery(d) })
}

func (r *Recorder) all() []record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.records))
}

// Problems lists each departure from the schemas once.
func (r *Recorder) Problems() []string {
	var problems []string
	for _, rec := range r.all() {
		if err := rec.check(); err != nil {
			problems = append(problems, rec.subject+": "+err.Error())
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

// Seen lists what was recorded, as "METHOD /route" and "webhook event-action".
func (r *Recorder) Seen() []string {
	seen := map[string]bool{}
	for _, rec := range r.all() {
		seen[rec.subject] = true
	}
	return slices.Sorted(maps.Keys(seen))
}
