package coder

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"sync"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/runner/internal/process"
)

// Bounds on what is kept of a reply.
const (
	maxMessages     = 16
	maxMessageBytes = 256 << 10
)

// client answers an agent's calls and remembers what it reports.
type client struct {
	dir string
	log *slog.Logger
	// active receives whenever the agent shows a sign of life.
	active chan struct{}

	mu        sync.Mutex
	messages  []*process.Tail
	speaking  bool
	messageID acp.MessageId
	costUSD   float64
	// paths are those named so far by each unfinished tool call. A request for
	// permission need not repeat them.
	paths map[acp.ToolCallId][]string
}

func newClient(dir string, log *slog.Logger) *client {
	return &client{dir: dir, log: log, active: make(chan struct{}, 1), paths: map[acp.ToolCallId][]string{}}
}

func (c *client) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	select {
	case c.active <- struct{}{}:
	default:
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

func (c *client) note(update acp.SessionUpdate) {
	switch {
	case update.AgentMessageChunk != nil:
		c.hear(update.AgentMessageChunk)
	case update.ToolCall != nil:
		call := update.ToolCall
		c.log.Debug("the coder uses a tool", "title", call.Title)
		c.speaking = false
		c.paths[call.ToolCallId] = namedPaths(call.Locations, call.Content, call.RawInput)
	case update.ToolCallUpdate != nil:
		call := update.ToolCallUpdate
		if status := valueOf(call.Status); status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed {
			delete(c.paths, call.ToolCallId)
		} else if paths := namedPaths(valueOf(call.Locations), valueOf(call.Content), valueOf(call.RawInput)); paths != nil {
			c.paths[call.ToolCallId] = paths
		}
	case update.UsageUpdate != nil:
		// The amount is the session's running total.
		if cost := update.UsageUpdate.Cost; cost != nil && strings.EqualFold(cost.Currency, "USD") {
			c.costUSD = max(c.costUSD, cost.Amount)
		}
	}
}

// hear joins chunks into messages. A tool call or a new id ends a message.
func (c *client) hear(chunk *acp.SessionUpdateAgentMessageChunk) {
	if chunk.Content.Text == nil || chunk.Content.Text.Text == "" {
		return
	}
	if id := chunk.MessageId; id != nil && *id != c.messageID {
		c.messageID, c.speaking = *id, false
	}
	if !c.speaking {
		c.speaking = true
		c.messages = append(c.messages[max(0, len(c.messages)+1-maxMessages):], process.NewTail(maxMessageBytes))
	}
	_, _ = io.WriteString(c.messages[len(c.messages)-1], chunk.Content.Text.Text)
}

func (c *client) takeReply() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := make([]string, len(c.messages))
	for i, message := range c.messages {
		reply[i] = message.String()
	}
	c.messages, c.speaking = nil, false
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

func (c *client) cost() float64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.costUSD
}

func valueOf[T any](field acp.Patch[T]) T {
	value, _ := field.Value()
	return value
}
