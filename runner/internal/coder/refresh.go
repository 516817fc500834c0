package coder

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/sandbox"
)

const (
	refreshTimeout = 2 * time.Minute
	// refreshLinger is how long the refresh of a login outlives a killed runner. The agents give their token servers 30
	// seconds.
	//
	//drover:limit coders
	refreshLinger = time.Minute
)

// proxyVariables go to a refresh whole. Other children get them without their passwords.
var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"}

// refreshLogin has the agent refresh the user's own login. This is the only run
// that sees the login's folder. It gets no worktree, and no text but a fixed prompt.
func (c Coder) refreshLogin(ctx context.Context, options Options, lock *os.File) error {
	empty, err := options.Sandbox.TempDir()
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(empty) }() // The runner's next start removes what is left.
	isWorktree := func(path string) bool { return path == options.Dir }
	options.View = options.View.ReadOnly()
	options.View.Read = append(slices.DeleteFunc(options.View.Read, isWorktree), empty)
	options.Dir = empty
	options.ReadOnly = true
	options.Timeout = refreshTimeout
	options.Record = func(job.EntryKind, string) {}
	options.Spend = func(job.Usage) {}

	view := c.refreshView(options)
	c.args = slices.Concat(c.args, c.preset.appServer)
	env := slices.Clone(options.Env)
	for _, name := range proxyVariables {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	env = append(env, c.Env...)
	s := c.newSession(options, &equipment{view: view, env: env, servers: []acp.McpServer{}})
	s.refreshLock = lock
	before, _ := os.ReadFile(c.login.Path) // The agent reports a login that cannot be read.
	if err := s.start(ctx); err != nil {
		return s.failure(job.CoderFailed, "would not start: %v", err)
	}
	defer s.Close()
	if c.preset.appServer != nil {
		return s.refreshAccount(ctx, before)
	}
	if err := s.greet(ctx); err != nil {
		return err
	}
	_, err = s.Prompt(ctx, prompt.Probe)
	return err
}

// refreshView lets nothing of the job's end a refresh, since that would lose the new token.
func (c Coder) refreshView(options Options) sandbox.View {
	view := c.withKeys(c.view(options)).ReadOnly()
	view.Network = network.OpenAccess() // A connection through the runner would end with it.
	view.Limits = nil                   // A job that passes one has its processes killed.
	view.Write = []string{filepath.Dir(c.login.Path)}
	if target, err := filepath.EvalSymlinks(c.login.Path); err == nil {
		view.Write = append(view.Write, filepath.Dir(target))
	}
	return view
}

// refreshAccount asks Codex's own server for a refresh. Its ACP adapter must not see
// the user's login: it deletes that when a session fails to open for some reasons.
func (s *Session) refreshAccount(ctx context.Context, before []byte) error {
	hello := map[string]acp.Implementation{"clientInfo": {Name: "drover", Version: "1"}}
	if _, err := call[json.RawMessage](ctx, s, "initialize", hello); err != nil {
		return err
	}
	// Codex refreshes a token that is due by itself. One that was refused early needs the flag.
	_, _ = call[json.RawMessage](ctx, s, "account/read", map[string]bool{"refreshToken": false}) // A failure comes again below.
	after, _ := os.ReadFile(s.coder.login.Path)
	if !bytes.Equal(before, after) {
		return nil
	}
	_, err := call[json.RawMessage](ctx, s, "account/read", map[string]bool{"refreshToken": true})
	return err
}
