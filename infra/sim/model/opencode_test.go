package model_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/acp-go-sdk"

	"github.com/drover/drover/infra/sim/model"
	"github.com/drover/drover/infra/testenv"
)

func TestOpenCodeFollowsTheScript(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	followsScript(t, func(url string) (string, []string) { return testenv.OpenCode(t, url, t.TempDir()) })
}

func followsScript(t *testing.T, agent func(modelURL string) (command string, env []string)) {
	const prompt, content, summary = "Write the shopping list.", "eggs\n\n\"milk\"\n", "The list is written."
	scripted := model.New(model.Script{
		Files:   []model.File{{Path: "lists/shopping.txt", Content: content}},
		Command: "cp lists/shopping.txt copy.txt",
		Text:    summary,
	})
	server := httptest.NewServer(scripted)
	defer server.Close()
	command, env := agent(server.URL)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "exec "+command)
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), env, os.Stderr

	if said := takeTurn(t, cmd, prompt); !strings.Contains(said, summary) {
		t.Errorf("the agent said %q, want %q", said, summary)
	}
	for _, name := range []string{"lists/shopping.txt", "copy.txt"} {
		if got, err := os.ReadFile(filepath.Join(cmd.Dir, name)); string(got) != content {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, content)
		}
	}
	if !slices.ContainsFunc(scripted.Prompts(), func(p string) bool { return strings.Contains(p, prompt) }) {
		t.Errorf("the prompt is not among %q", scripted.Prompts())
	}
	if hosts := scripted.Proxied(); len(hosts) > 0 {
		t.Errorf("the agent tried to reach %q", hosts)
	}
}

func takeTurn(t *testing.T, agent *exec.Cmd, prompt string) (said string) {
	stdin, inErr := agent.StdinPipe()
	stdout, outErr := agent.StdoutPipe()
	if err := errors.Join(inErr, outErr, agent.Start()); err != nil {
		t.Fatal(err)
	}
	var client permissiveClient
	conn := acp.NewClientSideConnection(&client, stdin, stdout)
	if _, err := conn.Initialize(t.Context(), acp.InitializeRequest{ProtocolVersion: 1}); err != nil {
		t.Fatal(err)
	}
	session, err := conn.NewSession(t.Context(), acp.NewSessionRequest{Cwd: agent.Dir, McpServers: []acp.McpServer{}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = conn.Prompt(t.Context(), acp.PromptRequest{SessionId: session.SessionId, Prompt: []acp.ContentBlock{acp.TextBlock(prompt)}})
	if err := errors.Join(err, stdin.Close(), agent.Wait()); err != nil {
		t.Fatal(err)
	}
	client.mu.Lock()
	defer client.mu.Unlock()
	return client.said
}

type permissiveClient struct {
	acp.Client // It offers no files or terminals.
	mu         sync.Mutex
	said       string
}

func (*permissiveClient) RequestPermission(_ context.Context, req acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error) {
	for _, option := range req.Options {
		if option.Kind == acp.PermissionOptionKindAllowOnce {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return acp.RequestPermissionResponse{}, errors.New("no option allows it once")
}

func (c *permissiveClient) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if chunk := n.Update.AgentMessageChunk; chunk != nil && chunk.Content.Text != nil {
		c.said += chunk.Content.Text.Text
	}
	return nil
}

// OpenCode calls this although it is not offered.
func (*permissiveClient) WriteTextFile(context.Context, acp.WriteTextFileRequest) (acp.WriteTextFileResponse, error) {
	return acp.WriteTextFileResponse{}, acp.NewMethodNotFound("fs/write_text_file")
}
