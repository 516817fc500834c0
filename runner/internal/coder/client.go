package coder

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// Bounds on what is kept of a reply.
const (
	maxMessages     = 16
	maxMessageBytes = 256 << 10
)

// client answers an agent's calls and remembers what it reports.
type client struct {
	dir      string
	readOnly bool
	// isTemporary reports whether a path is in the sandbox's own /tmp.
	isTemporary func(path string) bool
	// isReadable reports whether a path outside the worktree may be read, as a skill's or a sibling's may.
	isReadable func(path string) bool
	log        *slog.Logger
	record     func(job.EntryKind, string)
	spend      func(job.Usage)
	// stopTurn cancels the turn. It is nil for an agent that may not ask questions.
	stopTurn func()
	// active receives whenever the agent shows a sign of life.
	active chan struct{}
	// refused receives when it begins to wait out a refusal.
	refused chan struct{}

	mu        sync.Mutex
	messages  []*process.Tail
	speaking  bool
	messageID acp.MessageId
	costUSD   float64
	// earlierCostUSD is what a resumed session had cost before.
	earlierCostUSD float64
	replaying      bool
	signs          signs
	// paths are those named so far by each unfinished tool call. A request for
	// permission need not repeat them.
	paths map[acp.ToolCallId][]string
	// answered is when each unfinished call that takes no time got its answer.
	answered map[acp.ToolCallId]time.Time
}

func newClient(dir string, log *slog.Logger, record func(job.EntryKind, string)) *client {
	return &client{
		dir: dir, log: log, record: record, paths: map[acp.ToolCallId][]string{}, answered: map[acp.ToolCallId]time.Time{},
		active: make(chan struct{}, 1), refused: make(chan struct{}, 1), isTemporary: func(string) bool { return false },
		isReadable: func(string) bool { return false },
	}
}

func (c *client) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	defer nudge(c.active)
	if method == acp.ClientMethodElicitationCreate {
		return c.elicit(params)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch method {
	case acp.ClientMethodSessionUpdate:
		var notification acp.SessionNotification
		if err := json.Unmarshal(params, &notification); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		c.note(notification.Update)
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		var request acp.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		return acp.RequestPermissionResponse{Outcome: c.decide(request)}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

// endTurn returns the turn's messages, and forgets it.
func (c *client) endTurn() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := make([]string, len(c.messages))
	for i, message := range c.messages {
		reply[i] = message.String()
	}
	c.messages, c.speaking, c.signs = nil, false, signs{}
	clear(c.answered)
	return reply
}

func (c *client) lastMessage() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.messages) == 0 {
		return ""
	}
	return c.messages[len(c.messages)-1].String()
}

func (c *client) signsOfTurn() signs {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.signs
}

func (c *client) noteTokens() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.signs.modelReached = true
}

func (c *client) cost() float64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.costUSD
}

func valueOf[T any](field acp.Patch[T]) T {
	value, _ := field.Value()
	return value
}
