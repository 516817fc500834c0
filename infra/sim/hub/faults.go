package hub

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"sync"
)

// GraphQL is the Path and Route of a GraphQL call.
const GraphQL = "/graphql"

// Call is one request to the REST or GraphQL API.
type Call struct {
	Method string
	// Path is below the API's root, such as /repos/acme/app/pulls.
	Path string
	// Route is Path as GitHub's description spells it, such as
	// /repos/{owner}/{repo}/pulls. It is empty if the hub has no such route.
	Route string
	Query url.Values
	Body  string
	// App says that it came with the App's JWT or a token of Installation.
	App          bool
	Installation int64
	// Write is any REST method but GET, or a GraphQL mutation.
	Write bool
	// Points is what a GraphQL call costs.
	Points int
	// Status is zero until the call is answered.
	Status int
}

// Counts are the App's API calls, leaving out those answered 304.
type Counts struct {
	Reads  int `json:"reads"`
	Writes int `json:"writes"`
	// Points are what the GraphQL calls among them have cost.
	Points int `json:"points"`
}

// Since gives the calls that were made after an earlier count.
func (c Counts) Since(earlier Counts) Counts {
	return Counts{Reads: c.Reads - earlier.Reads, Writes: c.Writes - earlier.Writes, Points: c.Points - earlier.Points}
}

// Fault disturbs API calls of the App. People's calls and git are left alone.
type Fault struct {
	// Match picks the calls; nil picks all. It must not call the hub.
	Match func(Call) bool
	// Times is how many calls to disturb; zero is all, until Release.
	Times int
	// Status, if set, is the failure that the caller gets.
	Status int
	// Block holds the call until Release. If the caller goes away first, a call
	// that has not taken effect never does.
	Block bool
	// After lets the call take effect before it blocks or fails.
	After bool
	// Stale answers a read as it was last answered, like a lagging replica.
	Stale bool
}

// Injection is a Fault at work.
type Injection struct {
	fault    Fault
	hits     int
	reached  chan struct{}
	released context.Context
	release  context.CancelFunc
}

// Reached is closed when the first call meets the fault.
func (i *Injection) Reached() <-chan struct{} { return i.reached }

// Release ends the fault and lets blocked calls go on.
func (i *Injection) Release() { i.release() }

// Inject starts a fault. Of several that match a call, the oldest applies.
func (h *Hub) Inject(f Fault) *Injection {
	i := &Injection{fault: f, reached: make(chan struct{})}
	i.released, i.release = context.WithCancel(context.Background())
	h.traffic.mu.Lock()
	defer h.traffic.mu.Unlock()
	h.traffic.injections = append(h.traffic.injections, i)
	return i
}

// Calls returns the App's answered API calls, oldest first.
func (h *Hub) Calls() []Call {
	h.traffic.mu.Lock()
	defer h.traffic.mu.Unlock()
	return slices.Clone(h.traffic.log)
}

// Counts returns what GET /_sim/calls does.
func (h *Hub) Counts() Counts {
	var n Counts
	for _, c := range h.Calls() {
		n.Points += c.Points
		switch {
		case c.Write:
			n.Writes++
		case c.Status != http.StatusNotModified:
			n.Reads++
		}
	}
	return n
}

// traffic stands between the network and the hub. It has a lock of its own, so
// that a blocked call holds up nothing else.
type traffic struct {
	serving sync.RWMutex // read-locked by each request

	mu         sync.Mutex
	injections []*Injection
	log        []Call
	lastRead   map[string]Exchange
}

func (t *traffic) track(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.serving.RLock()
		defer t.serving.RUnlock()
		if r.Context().Err() == nil {
			next.ServeHTTP(w, r)
		}
	})
}

// drain waits for requests in flight, so that none writes to Dir after Close.
func (t *traffic) drain() {
	t.serving.Lock()
	defer t.serving.Unlock()
}

func (t *traffic) exchange(ctx context.Context, x Exchange, answer func(*Exchange)) Exchange {
	if !x.App {
		answer(&x)
		return x
	}
	if i, isFirst := t.claim(x.Call); i != nil {
		t.disturb(ctx, i, isFirst, &x, answer)
	} else {
		answer(&x)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = append(t.log, x.Call)
	if !x.Write && !x.Injected && x.Status != http.StatusNotModified {
		t.lastRead[x.key()] = x
	}
	return x
}

func (c Call) key() string { return c.Path + "?" + c.Query.Encode() + c.Body }

func (t *traffic) claim(c Call) (i *Injection, isFirst bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i = first(t.injections, func(i *Injection) bool {
		f := i.fault
		live := i.released.Err() == nil && (f.Times == 0 || i.hits < f.Times)
		return live && (!f.Stale || !c.Write) && (f.Match == nil || f.Match(c))
	})
	if i == nil {
		return nil, false
	}
	i.hits++
	return i, i.hits == 1
}

func (t *traffic) disturb(ctx context.Context, i *Injection, isFirst bool, x *Exchange, answer func(*Exchange)) {
	f := i.fault
	if f.After {
		answer(x)
	}
	if isFirst {
		close(i.reached)
	}
	if f.Block {
		select {
		case <-i.released.Done():
		case <-ctx.Done():
			f.Status = http.StatusGatewayTimeout
		}
	}
	t.mu.Lock()
	old, known := t.lastRead[x.key()]
	t.mu.Unlock()
	switch {
	case f.Status != 0:
		x.fail(refuse(f.Status, "%s", http.StatusText(f.Status)))
		x.Injected = true
	case f.Stale && known:
		x.Status, x.ResponseHeader, x.Response = old.Status, old.ResponseHeader, old.Response
	case !f.After:
		answer(x)
	}
}
