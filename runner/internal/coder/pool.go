package coder

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/app/job"
)

// How long a coder rests. A rate limit that names no time doubles its rest each
// time that it is met again.
const (
	// firstLimitRest is how long a coder rests at a rate or usage limit that names no time. It doubles each time.
	//
	//drover:limit coders
	firstLimitRest = time.Minute
	// longestLimitRest is the longest that this doubled rest gets.
	//
	//drover:limit coders
	longestLimitRest = 30 * time.Minute
	// loggedOutRest is how long a coder rests when it has no login.
	//
	//drover:limit coders
	loggedOutRest = 5 * time.Minute
	// modelRefusedRest is how long a coder rests when its model is refused.
	//
	//drover:limit coders
	modelRefusedRest = 30 * time.Minute
)

// Pool is the coders of a runner. Its zero value is empty and ready.
type Pool struct {
	mu      sync.Mutex
	members []*member
	turns   int
}

type member struct {
	Coder
	lastTurn int
	rest     job.Rest
	// limits counts the rate limits since the coder last worked.
	limits   int
	answered bool
}

func (m *member) resting() bool { return time.Now().Before(m.rest.Until) }

// Set replaces the coders. One whose settings are the same keeps its rest.
func (p *Pool) Set(coders []Coder) {
	p.mu.Lock()
	defer p.mu.Unlock()
	members := make([]*member, len(coders))
	for i, c := range coders {
		members[i] = p.find(c)
	}
	p.members = members
}

// find returns a member outside the pool for a coder that is not in it.
func (p *Pool) find(c Coder) *member {
	for _, m := range p.members {
		if reflect.DeepEqual(m.Coder, c) {
			return m
		}
	}
	return &member{Coder: c}
}

// Next returns the coder of the lowest fitting tier whose turn it is, and the
// one named avoid only if there is no other.
func (p *Pool) Next(least job.Tier, avoid string) (Coder, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fitting := slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return m.Tier < least || m.resting() })
	if len(fitting) == 0 {
		return Coder{}, false
	}
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(m *member) bool { return m.Name == avoid })
	}
	next := slices.MinFunc(fitting, func(a, b *member) int { return cmp.Or(cmp.Compare(a.Tier, b.Tier), a.lastTurn-b.lastTurn) })
	p.turns++
	next.lastTurn = p.turns
	return next.Coder, true
}

// Named returns that coder, if it is of a fitting tier and does not rest.
func (p *Pool) Named(name string, least job.Tier) (Coder, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.members {
		if strings.EqualFold(m.Name, name) && m.Tier >= least && !m.resting() {
			return m.Coder, true
		}
	}
	return Coder{}, false
}

// Rest takes a coder out of the turns, and returns until when.
func (p *Pool) Rest(c Coder, why *ProviderError) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.find(c)
	var pause time.Duration
	switch why.Cause {
	case job.LoggedOut:
		pause = loggedOutRest
		m.answered = false
	case job.ModelRefused:
		pause = modelRefusedRest
		m.answered = false
	case job.RateLimited:
		pause = min(firstLimitRest<<min(m.limits, 8), longestLimitRest)
		m.limits++
	}
	m.rest = job.Rest{Cause: why.Cause, Until: cmp.Or(why.Reset, time.Now().Add(pause)).Round(0).UTC()}
	return m.rest.Until
}

// Worked notes that a coder has finished a turn.
func (p *Pool) Worked(c Coder) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.find(c)
	m.limits = 0
	m.answered = true
}

// Describe returns what the service is told of the coders.
func (p *Pool) Describe() []job.Coder {
	p.mu.Lock()
	defer p.mu.Unlock()
	described := make([]job.Coder, len(p.members))
	for i, m := range p.members {
		described[i] = job.Coder{Name: m.Name, Model: m.Model, Tier: m.Tier, Answered: m.answered}
		if m.resting() {
			described[i].Rest = new(m.rest)
		}
	}
	return described
}
