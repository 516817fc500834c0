package coder

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
)

func TestInside(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"out": filepath.Dir(dir), "dangling": "../missing", "in": "a/b", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]bool{
		dir: true, dir + "/new/file": true, "new": true, "a/../b": true, "in/file": true, "..dots": true, "in//x": true,
		"..": false, "a/../../b": false, dir + "-sibling/x": false, "/": false, "~/x": false,
		"out/x": false, "out/../x": false, "dangling": false, "loop/x": false, "in/../../x": false, "new/../out/x": false,
	} {
		if got := inside(dir, path); got != want {
			t.Errorf("inside(%q) = %t", path, got)
		}
	}
}

func TestPermissions(t *testing.T) {
	const (
		always = `{"optionId": "always", "name": "", "kind": "allow_always"}`
		all    = always + `, {"optionId": "no", "name": "", "kind": "reject_once"}, {"optionId": "yes", "name": "", "kind": "allow_once"}`
	)
	c := newClient("/tree", slog.New(slog.DiscardHandler), func(job.EntryKind, string) {})
	c.note(acp.StartToolCall("earlier", "Edit", acp.WithStartLocations([]acp.ToolCallLocation{{Path: "/elsewhere"}})))
	for _, row := range []struct{ call, options, want string }{
		{`"toolCallId": "1", "rawInput": {"command": "ls", "path": "src"}`, all, "yes"},
		{`"toolCallId": "1", "locations": [{"path": "/tree/a"}, {"path": "../b"}]`, all, "no"},
		{`"toolCallId": "1", "content": [{"type": "diff", "path": "/elsewhere", "newText": ""}]`, all, "no"},
		{`"toolCallId": "1", "rawInput": {"file_path": "/elsewhere"}`, all, "no"},
		{`"toolCallId": "earlier"`, all, "no"},
		{`"toolCallId": "1"`, always, ""},
	} {
		answer, err := c.handle(t.Context(), acp.ClientMethodSessionRequestPermission,
			[]byte(`{"sessionId": "s", "toolCall": {`+row.call+`}, "options": [`+row.options+`]}`))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if selected := answer.(acp.RequestPermissionResponse).Outcome.Selected; selected != nil {
			got = string(selected.OptionId)
		}
		if got != row.want {
			t.Errorf("%s: chose %q, want %q", row.call, got, row.want)
		}
	}
}

func TestOnlyAStepThatTakesNoTimeCanSeemToHaveLostItsAnswer(t *testing.T) {
	const (
		edit    = `"kind": "edit", "locations": [{"path": "a"}]`
		command = `"kind": "execute"`
		refused = `"kind": "execute", "locations": [{"path": "/elsewhere"}]`
	)
	for name, row := range map[string]struct {
		preset, call string
		then         acp.ToolCallStatus
		carryOns     int
		watched      bool
	}{
		"an edit":               {"opencode", edit, acp.ToolCallStatusInProgress, 0, true},
		"a refused command":     {"opencode", refused, acp.ToolCallStatusInProgress, maxCarryOns - 1, true},
		"a command":             {"opencode", command, acp.ToolCallStatusInProgress, 0, false},
		"a finished edit":       {"opencode", edit, acp.ToolCallStatusCompleted, 0, false},
		"a heeded refusal":      {"opencode", refused, acp.ToolCallStatusFailed, 0, false},
		"with no carry-on left": {"opencode", edit, acp.ToolCallStatusInProgress, maxCarryOns, false},
		"another agent's edit":  {"claude", edit, acp.ToolCallStatusInProgress, 0, false},
	} {
		s := Session{client: newClient("/tree", slog.New(slog.DiscardHandler), func(job.EntryKind, string) {}), carryOns: row.carryOns}
		s.coder.preset, _ = presetNamed(row.preset)
		request := `{"sessionId": "s", "toolCall": {"toolCallId": "1", ` + row.call + `}, "options": []}`
		if _, err := s.client.handle(t.Context(), acp.ClientMethodSessionRequestPermission, []byte(request)); err != nil {
			t.Fatal(err)
		}
		s.client.note(acp.UpdateToolCall("1", acp.WithUpdateStatus(row.then)))
		if watched := s.answerLost() != nil; watched != row.watched {
			t.Errorf("%s: watched is %t", name, watched)
		}
	}
}

func TestUnknownMethodIsAnswered(t *testing.T) {
	_, err := newClient("/tree", slog.Default(), nil).handle(t.Context(), "fs/write_text_file", nil)
	if err == nil || err.Code != -32601 {
		t.Errorf("got %v", err)
	}
}
