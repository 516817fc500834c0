package hub

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Delivery is one webhook.
type Delivery struct {
	GUID, Event, Action string
	Payload             []byte
	// Status is the receiver's answer: zero if it was dropped or not reached.
	Status int
}

// DeliveryFaults make webhooks as unreliable as GitHub's may be.
type DeliveryFaults struct {
	// Drop picks deliveries that never arrive. It must not call the hub.
	Drop func(Delivery) bool
	// Double sends each delivery twice, under one GUID.
	Double bool
	// Shuffle lets deliveries gather for a moment and sends them in an order drawn from Seed.
	Shuffle bool
	Seed    uint64
}

// SetDeliveryFaults applies to later events. The zero value ends all faults.
func (h *Hub) SetDeliveryFaults(f DeliveryFaults) {
	o := h.outbox
	o.update(func() { o.faults, o.random = f, rand.New(rand.NewPCG(f.Seed, 0)) })
}

// HoldDeliveries keeps webhooks back until ReleaseDeliveries.
func (h *Hub) HoldDeliveries() { h.outbox.update(func() { h.outbox.held = true }) }

// ReleaseDeliveries sends what was held.
func (h *Hub) ReleaseDeliveries() { h.outbox.update(func() { h.outbox.held = false }) }

// AwaitDeliveries returns once no webhook is waiting, held or on its way.
func (h *Hub) AwaitDeliveries(ctx context.Context) error {
	return h.outbox.await(ctx, func() bool { return h.outbox.unfinished == 0 })
}

// Deliveries returns every attempt so far, oldest first.
func (h *Hub) Deliveries() []Delivery {
	return each(h.outbox.attempts(), func(a attempt) Delivery { return a.Delivery })
}

type attempt struct {
	Delivery
	id                     int
	installationID, repoID int64
	url                    string
	header                 http.Header
	at                     time.Time
	took                   time.Duration
	again, dropped         bool
}

// outbox sends webhooks one at a time and, like GitHub, never retries.
type outbox struct {
	observe func(Delivery)

	mu         sync.Mutex
	changed    chan struct{} // closed and replaced by each update
	faults     DeliveryFaults
	random     *rand.Rand
	held       bool
	queue      []attempt
	unfinished int
	done       []attempt
}

const (
	deliveryTimeout = 10 * time.Second
	gathering       = 25 * time.Millisecond
)

func newOutbox(observe func(Delivery)) *outbox {
	return &outbox{observe: observe, changed: make(chan struct{})}
}

func (o *outbox) update(change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
	close(o.changed)
	o.changed = make(chan struct{})
}

func (o *outbox) await(ctx context.Context, holds func() bool) error {
	for {
		o.mu.Lock()
		done, changed := holds(), o.changed
		o.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (o *outbox) attempts() []attempt {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.done)
}

func (o *outbox) add(a attempt) {
	o.update(func() {
		a.dropped = o.faults.Drop != nil && o.faults.Drop(a.Delivery)
		o.queue = append(o.queue, a)
		o.unfinished++
		if o.faults.Double {
			a.again = true
			o.queue = append(o.queue, a)
			o.unfinished++
		}
	})
}

func (o *outbox) run(ctx context.Context) {
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	for o.await(ctx, func() bool { return len(o.queue) > 0 && !o.held }) == nil {
		for _, a := range o.take() {
			if o.observe != nil && !a.again {
				o.observe(a.Delivery)
			}
			if start := time.Now(); a.url != "" && !a.dropped {
				a.Status = a.post(ctx, transport)
				a.took = time.Since(start)
			}
			o.update(func() {
				o.unfinished--
				if a.url != "" {
					a.id = 1<<31 + len(o.done)
					o.done = append(o.done, a)
				}
			})
		}
	}
}

// take removes what is to be sent next from the queue.
func (o *outbox) take() []attempt {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.faults.Shuffle {
		o.mu.Unlock()
		time.Sleep(gathering)
		o.mu.Lock()
		o.random.Shuffle(len(o.queue), func(i, j int) { o.queue[i], o.queue[j] = o.queue[j], o.queue[i] })
	}
	if o.held {
		return nil
	}
	batch := o.queue
	o.queue = nil
	return batch
}

func (a attempt) post(ctx context.Context, transport http.RoundTripper) int {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.url, bytes.NewReader(a.Payload))
	if err != nil || !onLoopback(a.url) {
		return 0
	}
	req.Header = a.header
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

// onLoopback keeps a simulation from ever calling another machine.
func onLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
