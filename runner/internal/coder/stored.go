package coder

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/folder"
	"github.com/drover/drover/runner/internal/sandbox"
)

// Stored is a session that an agent can take up again.
type Stored struct {
	ID string
	// CostUSD is the running total that the agent last reported.
	CostUSD float64
}

// sessionFolders are where each preset's agent stores its sessions.
var sessionFolders = map[string][]string{
	"claude": {claudeHome + "/projects"},
	"codex":  {codexHome + "/sessions"},
	"gemini": {geminiHome + "/tmp"},
	"qwen":   {qwenHome + "/projects", qwenHome + "/tmp"},
}

// addStore has the agent store its sessions below dir, and see no others. Without a
// sandbox, all but OpenCode keep them in the user's home.
func (c Coder) addStore(dir string, e *equipment) error {
	if dir == "" {
		return nil
	}
	store := filepath.Join(dir, c.preset.name)
	e.view.Limits.AddFolder(func() uint64 { return folder.Size(store) })
	if c.preset.name == "opencode" { // Its sessions share a database, which lies beside the login.
		e.view = e.view.Plus(nil, []string{store})
		e.env = append(slices.Clone(e.env), "OPENCODE_DB="+filepath.Join(store, "opencode.db"))
		return os.MkdirAll(store, 0o700)
	}
	for i, path := range c.locateAll(sessionFolders[c.preset.name]) {
		source := filepath.Join(store, strconv.Itoa(i))
		if err := os.MkdirAll(source, 0o700); err != nil {
			return err
		}
		e.view.Folders = append(slices.Clone(e.view.Folders), sandbox.StandIn{Path: path, Source: source})
	}
	return nil
}

// resumeMethod is how the agent takes a stored session up. It is empty if it cannot.
func resumeMethod(can acp.AgentCapabilities) string {
	switch {
	case can.SessionCapabilities.Resume != nil:
		return acp.AgentMethodSessionResume
	case can.LoadSession:
		return acp.AgentMethodSessionLoad
	}
	return ""
}

// openSession resumes the stored session if the agent can, and otherwise begins a new one.
func (s *Session) openSession(ctx context.Context, can acp.AgentCapabilities) (openedSession, error) {
	method := resumeMethod(can)
	s.resumable = method != "" && s.options.Store != ""
	if id := acp.SessionId(s.options.Resume.ID); id != "" && s.resumable {
		s.client.setReplaying(true)
		session, err := call[openedSession](ctx, s, method, acp.LoadSessionRequest{SessionId: id, Cwd: s.options.Dir, McpServers: s.servers})
		s.client.setReplaying(false)
		if err == nil {
			s.resumed = true
			s.client.setEarlierCost(s.options.Resume.CostUSD)
			session.SessionID = id
			return session, nil
		}
		s.options.Log.Warn("could not resume the coder's session, so it gets a new one", "error", err)
	}
	return call[openedSession](ctx, s, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: s.options.Dir, McpServers: s.servers})
}

// IsResumed reports whether the session is the one of Options.Resume.
func (s *Session) IsResumed() bool { return s.resumed }

// Stored returns what a later job needs in order to resume the session, if one can.
func (s *Session) Stored() (Stored, bool) {
	s.client.mu.Lock()
	defer s.client.mu.Unlock()
	return Stored{ID: string(s.id), CostUSD: s.client.earlierCostUSD + s.client.costUSD}, s.resumable
}

// setReplaying has updates ignored while an agent replays a session's history.
func (c *client) setReplaying(replaying bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replaying = replaying
}

func (c *client) setEarlierCost(usd float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.earlierCostUSD = usd
}

// noteCost takes the session's running total. Earlier jobs have paid for their part of it.
func (c *client) noteCost(totalUSD float64) {
	if totalUSD > 0 && totalUSD < c.earlierCostUSD { // The agent has begun to count afresh.
		c.earlierCostUSD = 0
	}
	own := totalUSD - c.earlierCostUSD
	if own > c.costUSD {
		c.spend(job.Usage{CostUSD: own - c.costUSD})
		c.costUSD = own
		c.signs.modelReached = true
	}
}
