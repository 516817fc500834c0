package coder

import (
	"regexp"
	"strings"
	"time"
)

// retryPatience is how long an agent may wait out its provider's refusal by itself. Left alone, some sleep in silence
// for as long as Retry-After says.
//
//drover:limit coders
const retryPatience = 10 * time.Second

// noteRetry takes an agent's word that its provider has failed and that it will
// try again. The word stands until the model is heard from.
func (c *client) noteRetry(words string) {
	c.signs.retry = words
	if diagnose(words, time.Now()) == nil {
		c.signs.refusedAt = time.Time{}
	} else if c.signs.refusedAt.IsZero() {
		c.signs.refusedAt = time.Now()
		nudge(c.refused)
	}
}

// patienceEnds never receives for an agent that is not being refused.
func (s signs) patienceEnds() <-chan time.Time {
	if s.refusedAt.IsZero() {
		return nil
	}
	return time.After(time.Until(s.refusedAt.Add(retryPatience)))
}

// loggedRetry is OpenCode's only word of one. Requests to its small model are
// for titles, and hold nothing up.
var loggedRetry = regexp.MustCompile(`message="stream error" .*\bsmall=false .*\berror\.error="(.*)"`)

// logReader finds retries in an agent's standard error.
type logReader struct {
	client *client
	line   string
}

func (r *logReader) Write(p []byte) (int, error) {
	const longestLine = 16 << 10
	for piece := range strings.Lines(string(p)) {
		if len(r.line) < longestLine {
			r.line += piece
		}
		if !strings.HasSuffix(piece, "\n") {
			break
		}
		if match := loggedRetry.FindStringSubmatch(r.line); match != nil {
			r.client.mu.Lock()
			r.client.noteRetry(match[1])
			r.client.mu.Unlock()
		}
		r.line = ""
	}
	return len(p), nil
}

func nudge(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}
