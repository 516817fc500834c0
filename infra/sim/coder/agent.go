package coder

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"

	acp "github.com/coder/acp-go-sdk"
)

var errExit = errors.New("the scripted coder exits, as its script says")

// Serve is an ACP agent on in and out. It returns nil when in or ctx ends, and
// an error when the script says to exit.
func Serve(ctx context.Context, script Script, in io.Reader, out io.Writer) error {
	a := &agent{script: script, exit: make(chan struct{}, 1), cancel: func() {}}
	a.mu.Lock()
	a.conn = acp.NewConnection(a.handle, out, in)
	a.conn.SetLogger(slog.New(slog.DiscardHandler))
	a.mu.Unlock()
	select {
	case <-a.exit:
		return errExit
	case <-a.conn.Done():
	case <-ctx.Done():
		a.cancelTurn()
	}
	return nil
}

// agent holds one session at a time.
type agent struct {
	script Script
	exit   chan struct{}

	mu     sync.Mutex
	conn   *acp.Connection
	dir    string
	cost   float64
	cancel context.CancelFunc
}

const sessionID acp.SessionId = "scripted"

func (a *agent) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.AgentMethodInitialize:
		return acp.InitializeResponse{
			ProtocolVersion:   acp.ProtocolVersionNumber,
			AgentInfo:         &acp.Implementation{Name: "scripted", Version: "1"},
			AgentCapabilities: acp.AgentCapabilities{PromptCapabilities: acp.PromptCapabilities{Image: true}},
			AuthMethods:       []acp.AuthMethod{},
		}, nil
	case acp.AgentMethodSessionNew:
		var request acp.NewSessionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.dir, a.cost = request.Cwd, 0
		return acp.NewSessionResponse{SessionId: sessionID}, nil
	case acp.AgentMethodSessionPrompt:
		var request acp.PromptRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		return a.answer(ctx, request)
	case acp.AgentMethodSessionCancel:
		a.cancelTurn()
		return nil, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

func (a *agent) answer(connected context.Context, request acp.PromptRequest) (acp.PromptResponse, *acp.RequestError) {
	var prompt strings.Builder
	for _, block := range request.Prompt {
		if block.Text != nil {
			prompt.WriteString(block.Text.Text)
		}
		if block.Image != nil {
			prompt.WriteString("\n[attached: " + block.Image.MimeType + "]\n")
		}
	}
	ctx, cancel := context.WithCancel(connected)
	defer cancel()
	a.mu.Lock()
	a.cancel = cancel
	t := &turn{conn: a.conn, dir: a.dir, prompt: prompt.String(), cost: a.cost}
	a.mu.Unlock()

	err := t.play(ctx, a.script.stepsFor(t.prompt))

	a.mu.Lock()
	a.cost = t.cost
	a.mu.Unlock()
	switch {
	case errors.Is(err, errExit):
		a.exit <- struct{}{}
		<-connected.Done()
		return acp.PromptResponse{}, acp.NewInternalError(err.Error())
	case ctx.Err() != nil:
		return acp.PromptResponse{StopReason: acp.StopReasonCancelled}, nil
	case err != nil:
		failure := acp.NewInternalError(nil)
		failure.Message = err.Error()
		return acp.PromptResponse{}, failure
	}
	response := acp.PromptResponse{StopReason: acp.StopReasonEndTurn}
	if t.tokens > 0 {
		response.Usage = &acp.Usage{OutputTokens: t.tokens, TotalTokens: t.tokens}
	}
	return response, nil
}

func (a *agent) cancelTurn() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cancel()
}
