package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/runner/internal/process"
)

// Key is a credential that the agent must not have.
type Key interface {
	Value(context.Context) (string, error)
	// Refused says that the upstream has turned the last value away.
	Refused()
}

// Fixed is a key that never changes.
type Fixed string

// Value returns the key.
func (k Fixed) Value(context.Context) (string, error) { return string(k), nil }

// Refused changes nothing.
func (Fixed) Refused() {}

const (
	// helperLife is how long a key that a helper command has printed is used, as in Claude and Codex. A refusal ends that
	// sooner.
	//
	//drover:limit coders
	helperLife    = 5 * time.Minute
	helperTimeout = time.Minute
	longestKey    = 16 << 10
)

// Helper is a key that one of the user's commands prints. It runs outside the sandbox.
type Helper struct {
	Args, Env []string

	mu     sync.Mutex
	key    string
	expiry time.Time
}

// Value runs the command, unless it has done so lately.
func (h *Helper) Value(ctx context.Context) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Now().Before(h.expiry) {
		return h.key, nil
	}
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	// What it writes to its standard error could show the agent the key.
	output := process.NewTail(longestKey)
	if err := process.Starter(process.Start).Run(ctx, process.Command{Args: h.Args, Dir: "/", Env: h.Env, Stdout: output}); err != nil {
		return "", fmt.Errorf("its helper failed: %w", err)
	}
	h.key = strings.TrimSpace(output.String())
	if h.key == "" || strings.ContainsAny(h.key, "\r\n") {
		return "", errors.New("its helper must print one line")
	}
	h.expiry = time.Now().Add(helperLife)
	return h.key, nil
}

// Refused has the command run again for the next request.
func (h *Helper) Refused() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.expiry = time.Time{}
}
