package hub

import (
	"net/http"
	"strconv"
	"time"
)

// RateLimits apply to each installation; people are not limited. Zero is no limit.
type RateLimits struct {
	// PerHour is the primary limit, for REST and for GraphQL separately.
	// A hub starts with GitHub's 5,000. A GraphQL call costs points by its connections.
	PerHour int
	// WritesPerMinute and WritesPerHour are the secondary limits on creating
	// content. GitHub's are 80 and 500; a hub starts with none.
	WritesPerMinute, WritesPerHour int
}

// SetRateLimits replaces the limits. What was used stays used.
func (h *Hub) SetRateLimits(limits RateLimits) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.limits = limits
}

// ExhaustRateLimit uses up an installation's primary limits for a time.
func (h *Hub) ExhaustRateLimit(owner string, lasting time.Duration) error {
	return h.changeInstallation(owner, func(in *installation) {
		spent := window{h.limits.PerHour, h.now().Add(lasting)}
		in.budget.core, in.budget.graphQL = spent, spent
	})
}

// Throttle puts an installation under a secondary limit for a time.
func (h *Hub) Throttle(owner string, lasting time.Duration) error {
	return h.changeInstallation(owner, func(in *installation) { in.budget.throttled = h.now().Add(lasting) })
}

type budget struct {
	core, graphQL            window
	minuteWrites, hourWrites window
	throttled                time.Time
}

type window struct {
	used  int
	reset time.Time
}

// at starts the window afresh if it has run out.
func (w *window) at(now time.Time, length time.Duration) *window {
	if !now.Before(w.reset) {
		*w = window{reset: now.Add(length)}
	}
	return w
}

func (w *window) full(limit int) bool { return limit > 0 && w.used >= limit }

func (c *call) budget() *budget {
	if c.who.installation == nil {
		return &budget{}
	}
	return &c.who.installation.budget
}

func (c *call) primary() (resource string, w *window) {
	if c.operation != nil {
		return "graphql", c.budget().graphQL.at(c.now(), time.Hour)
	}
	return "core", c.budget().core.at(c.now(), time.Hour)
}

// limited is a call refused for its rate, which costs nothing.
type limited struct {
	error
	primary bool
}

func (l limited) Unwrap() error { return l.error }

func (c *call) checkLimits() error {
	if c.path == "/rate_limit" {
		return nil
	}
	b, now := c.budget(), c.now()
	if _, w := c.primary(); w.full(c.limits.PerHour) {
		return limited{refuse(http.StatusForbidden, "API rate limit exceeded for installation ID %d.", c.who.installation.id), true}
	}
	until := b.throttled
	if c.writes() && b.minuteWrites.at(now, time.Minute).full(c.limits.WritesPerMinute) {
		until = b.minuteWrites.reset
	}
	if c.writes() && b.hourWrites.at(now, time.Hour).full(c.limits.WritesPerHour) {
		until = b.hourWrites.reset
	}
	if now.Before(until) {
		c.header.Set("Retry-After", strconv.Itoa(int(until.Sub(now).Seconds())))
		return limited{&refusal{
			status:  http.StatusForbidden,
			message: "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
			topic:   "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
		}, false}
	}
	c.admitted = true
	return c.quietThrottle()
}

// cost is what a call takes from its primary limit.
func (c *call) cost() int {
	if c.operation == nil {
		return 1
	}
	return c.operation.Cost()
}

// charge counts an answered call and reports what is left.
func (c *call) charge() {
	resource, w := c.primary()
	if c.admitted && c.status != http.StatusNotModified {
		w.used += c.cost()
		if c.writes() {
			c.budget().minuteWrites.used++
			c.budget().hourWrites.used++
		}
	}
	if c.limits.PerHour == 0 || c.who.jwt {
		return
	}
	c.header.Set("X-RateLimit-Resource", resource)
	for name, value := range c.usage(w) {
		c.header.Set("X-RateLimit-"+name, strconv.Itoa(value))
	}
}

func (c *call) usage(w *window) map[string]int {
	w.at(c.now(), time.Hour)
	limit := c.limits.PerHour
	return map[string]int{"limit": limit, "used": w.used, "remaining": max(limit-w.used, 0), "reset": int(w.reset.Unix())}
}

func (c *call) getRateLimit() (any, error) {
	core := c.usage(&c.budget().core)
	return object{"rate": core, "resources": object{
		"core": core, "graphql": c.usage(&c.budget().graphQL), "search": c.usage(&window{}),
	}}, nil
}
