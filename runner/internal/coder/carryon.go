package coder

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxCarryOns is how often in one turn an agent that has stopped at a refusal is told to go on.
//
//drover:limit coders
const maxCarryOns = 5

// answerPatience is how long an edit or a refused step of OpenCode's may stay unfinished before it is interrupted.
// OpenCode passes each answer to a server of its own, over a connection that may be closing just then on a busy machine.
// It notices nothing, and waits for ever.
//
//drover:limit coders
const answerPatience = 30 * time.Second

const afterInterruption = "## Interrupted\n\nYour last step hung, and was stopped. See whether it took effect, and carry on with the task.\n"

func afterRefusal(denied string) string {
	return fmt.Sprintf("## Refused\n\n%q is outside what you may touch, so that step was refused. Do without it, and carry on with the task.\n", denied)
}

// answerLost receives once the agent seems to have lost an answer, if it is one
// that does, and can still be told to go on.
func (s *Session) answerLost() <-chan time.Time {
	answers := s.client.unheededAnswers()
	if !s.coder.preset.losesAnswers || s.carryOns == maxCarryOns || answers == nil {
		return nil
	}
	return time.After(time.Until(answers[0].Add(answerPatience)))
}

// unheededAnswers returns when each was given, the oldest first.
func (c *client) unheededAnswers() []time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Values(c.answered), time.Time.Compare)
}

func (c *client) noteInterruption() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.signs.interrupted = true
	clear(c.answered)
}

// takeCarryOn returns what to tell an agent that has stopped, or nothing if it has
// finished. OpenCode and Codex take a refusal for a person's wish to stop.
func (c *client) takeCarryOn() (text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.signs.denied != "":
		text = afterRefusal(c.signs.denied)
	case c.signs.interrupted:
		text = afterInterruption
	}
	c.signs.denied, c.signs.interrupted = "", false
	clear(c.answered)
	return text
}
