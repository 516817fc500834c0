package coder

import (
	"context"
	"time"
)

// Steering is what people say to a session while it works.
type Steering interface {
	// Arrived is closed once there is something to take.
	Arrived() <-chan struct{}
	// Take returns it as part of a prompt, once. It is empty if there is nothing.
	Take() string
}

// Agents differ in what they make of a second prompt during a turn: they queue it,
// merge it or abort. So the turn is cancelled, and the note opens the next one.

// startPatience is how long a note waits for a sign that the agent has taken its
// prompt in. A turn that is cancelled sooner may leave no trace in the session.
const startPatience = 3 * time.Second

const afterEarlyInterruption = "## Interrupted\n\nYou were interrupted at the start of this, so here it is again.\n\n"

// exchange is one prompt that the agent has yet to answer.
type exchange struct {
	// started is set once the agent may be interrupted, which is at startsBy at the latest.
	started  bool
	startsBy <-chan time.Time
	// cancelled is closed once the agent has been told to stop. It is nil until then.
	cancelled <-chan struct{}
}

// noteArrives never receives outside an exchange that may be interrupted.
func (s *Session) noteArrives() <-chan struct{} {
	e := s.exchange
	if s.options.Steering == nil || e.cancelled != nil || !e.started && !s.client.signsOfTurn().working {
		return nil
	}
	return s.options.Steering.Arrived()
}

func (s *Session) takeNotes() string {
	if s.options.Steering == nil {
		return ""
	}
	return s.options.Steering.Take()
}

// beginExchange lets notes interrupt the agent until end, which reports whether one
// did so before the agent had shown any sign of having read its prompt.
func (s *Session) beginExchange() (end func() (cutEarly bool)) {
	s.client.beginExchange()
	s.exchange = exchange{startsBy: time.After(startPatience)}
	return func() bool {
		cancelled := s.exchange.cancelled
		signs := s.client.signsOfTurn()
		s.exchange = exchange{}
		s.client.endExchange()
		if cancelled == nil {
			return false
		}
		within(exitGrace, cancelled) // It must not overtake the next prompt.
		return !signs.working && !signs.spoke
	}
}

func (s *Session) interrupt(ctx context.Context) {
	s.options.Log.Info("interrupted the coder for a note")
	s.exchange.cancelled = s.cancelTurn(ctx)
}

func (c *client) beginExchange() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.speaking = false
	c.signs.working = false
	c.signs.spoke = false
	c.signs.question = ""
}

func (c *client) endExchange() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.signs.working = false
}
