package coder

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
)

func update(fields string) string {
	return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{` + fields + "}}}\n"
}

func said(text string) string {
	return update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + text + `"}`)
}

func toolResult(text, raw string) string {
	return update(`"sessionUpdate":"tool_call_update","toolCallId":"1","rawOutput":` + raw +
		`,"content":[{"type":"content","content":{"type":"text","text":"` + text + `"}}],"status":"completed"`)
}

func TestATurnSurvivesWhateverTheAgentSends(t *testing.T) {
	const huge = 11 << 20
	for name, row := range map[string]struct {
		sent string
		// entries is how many the transcript gets, and output how its tool result starts.
		entries int
		output  string
	}{
		"a burst of updates":      {sent: strings.Repeat(said("a"), 5000), entries: 5000},
		"a huge tool result":      {sent: toolResult("start"+strings.Repeat(`é\"\u00e9\\\n`, huge/14), "null"), entries: 1, output: `starté"é\`},
		"a result of many pieces": {sent: toolResult("start", "["+strings.Repeat(`{"a":["]"]},`, huge/12)+"1]"), entries: 1, output: "start"},
		"a huge message":          {sent: said(strings.Repeat("a", huge)), entries: 1},
		"a huge line of noise":    {sent: strings.Repeat("a", huge) + "\"\n"},
		"a huge request": {sent: `{"jsonrpc":"2.0","id":"ask","method":"session/request_permission","params":{"sessionId":"s","options":[],` +
			`"toolCall":{"toolCallId":"1","rawInput":{"content":"` + strings.Repeat("a", huge) + "\"}}}}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var entries []string
			session := replaying(t, row.sent+said("the end"), func(kind job.EntryKind, text string) {
				if kind == job.MessageEntry || kind == job.OutputEntry {
					entries = append(entries, text)
				}
				if len(entries) == 1 {
					time.Sleep(200 * time.Millisecond) // A busy runner falls behind.
				}
			})
			reply, err := session.Prompt(t.Context(), "Build it.")
			if err != nil || !strings.HasSuffix(strings.Join(reply, ""), "the end") {
				t.Fatalf("got %.80q, %v", reply, err)
			}
			if len(entries) != row.entries+1 || !strings.HasPrefix(entries[0], row.output) {
				t.Errorf("the transcript has %d entries, the first %.40q", len(entries), entries[0])
			}
			if slices.ContainsFunc(entries, func(text string) bool { return len(text) > 2<<20 || strings.Contains(text, "\uFFFD") }) {
				t.Error("an entry is not cut, or is cut inside a character")
			}
		})
	}
}

// replaying starts an agent that answers the first prompt with these lines.
func replaying(t *testing.T, lines string, record func(job.EntryKind, string)) *Session {
	t.Helper()
	dir := t.TempDir()
	lines += `{"jsonrpc":"2.0","id":1,"result":{"stopReason":"end_turn"}}` + "\n"
	if err := os.WriteFile(filepath.Join(dir, "lines"), []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	s := &Session{equipment: &equipment{}, id: "s", stderr: process.NewTail(100), options: Options{
		Dir: dir, Sandbox: sandbox.New(dir, nil), Timeout: time.Minute, IdleTimeout: time.Minute, Secrets: &secret.Set{},
		Env: []string{fmt.Sprint("PATH=", os.Getenv("PATH"))}, Record: record, Log: slog.New(slog.DiscardHandler),
	}}
	s.coder.args = []string{"sh", "-c", "read prompt; cat lines; cat >/dev/null"}
	s.client = newClient(dir, s.options.Log, s.record)
	if err := s.start(context.WithoutCancel(t.Context())); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}
