package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/model"
	"github.com/drover/drover/infra/testenv"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"with webhooks": {"demo"}, "with every webhook dropped": {"demo", "--drop-webhooks"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The scripted coder needs no sandbox, so one of the two has a bubblewrap that fails.
			bin := t.TempDir()
			if len(args) > 1 {
				check(os.WriteFile(filepath.Join(bin, "bwrap"), []byte("#!/bin/sh\nexit 1\n"), 0o700))
			}
			demo := start(t, []string{"DROVER_SANDBOX=auto", "PATH=" + bin + ":" + os.Getenv("PATH")}, args...)
			if code := demo.wait(t); code != 0 {
				t.Fatalf("exit code %d", code)
			}
			(&world{T: t}).expectText("the story", demo.stdout.String(),
				"Simulated: GitHub", "trailing space", "requests a change", "makes a conflict", "saves its work, and asks", "in mid-turn",
				"calls a function that the new version lacks", "Done         P2  Bump frames",
				"Nobody pressed Merge", "Every card is merged and done.",
				"since acme/app#1 is merged in the other account", "globex/lib#1  Done",
				"is stacked on #4", "pull request #8 into main; files changed: 1", "globex/lib#5  Done",
				"proposes: Give each new script a test of the same name in `tests/`, which `sh test.sh` runs. (#2, #4)")
		})
	}
}

func TestManualDemo(t *testing.T) {
	t.Parallel()
	demo := start(t, nil, "demo", "--manual", "--json")
	var handout struct {
		Service   string
		APIToken  string `json:"api_token"`
		GitHubAPI string `json:"github_api"`
		Users     map[string]string
	}
	testenv.Eventually(t, "the demo prints a line", func() bool { return strings.Contains(demo.stdout.String(), "\n") })
	line, _, _ := strings.Cut(demo.stdout.String(), "\n")
	check(json.Unmarshal([]byte(line), &handout))

	github := byHand{world: &world{T: t, url: handout.GitHubAPI}, token: handout.Users["maintainer"]}
	issue := map[string]any{"title": "Add notes", "body": issueText("notes.md"), "labels": []string{"ready"}}
	if status := github.post("/repos/acme/app/issues", issue, nil); status != http.StatusCreated {
		t.Fatalf("filing an issue: %d", status)
	}
	(&world{T: t, url: handout.Service, apiToken: handout.APIToken}).awaitLane(1, board.InReview)
	if demo.stop(); demo.wait(t) != 0 {
		t.Error("the demo did not stop cleanly")
	}
}

// withOpenCode gives the flags and the environment for real OpenCode, against a
// model that has it write notes.md.
func withOpenCode(t *testing.T) (flags, env []string) {
	scripted := model.New(model.Script{
		Files: []model.File{{Path: "notes.md", Content: "By OpenCode\n"}},
		Text:  "## Summary\nWrote the notes.\n\n## Requirements\n- r1: done\n",
	})
	server := httptest.NewServer(scripted)
	t.Cleanup(func() {
		if server.Close(); len(scripted.Proxied()) > 0 {
			t.Errorf("the agent tried to reach %q", scripted.Proxied())
		}
	})
	command, env := testenv.OpenCode(t, server.URL, t.TempDir())
	flags = []string{"--coder", command}
	for _, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		flags = append(flags, "--coder-env", name)
	}
	return flags, env
}

func TestDemoOnThisRepositoryWithRealOpenCode(t *testing.T) {
	if _, err := os.Stat(filepath.Join(testenv.Root(), ".git")); err != nil {
		testenv.Missing(t, "this project's git history", "run the tests in a clone")
	}
	if !testenv.Isolated(t) {
		return
	}
	// The project's own gate would compile it all again.
	r := byHand{world: &world{T: t}, clone: t.TempDir()}
	check(exec.CommandContext(t.Context(), "git", "clone", "--quiet", testenv.Root(), r.clone).Run())
	check(os.MkdirAll(filepath.Join(r.clone, ".github"), 0o700))
	check(os.WriteFile(filepath.Join(r.clone, policyPath), []byte("gate: test -s go.mod\n"), 0o600))
	r.commit(1)

	dir, issue := t.TempDir(), filepath.Join(t.TempDir(), "issue.md")
	check(os.WriteFile(issue, []byte(issueText("notes.md")), 0o600))
	flags, env := withOpenCode(t)
	demo := start(t, env, append([]string{"demo", "--repo", r.clone, "--issue", issue, "--dir", dir}, flags...)...)
	if code := demo.wait(t); code != 0 {
		t.Fatalf("exit code %d", code)
	}
	if text := must(os.ReadFile(filepath.Join(dir, "result", "notes.md"))); string(text) != "By OpenCode\n" {
		t.Errorf("the result has %q", text)
	}
	if status := r.mustGit("status", "--porcelain"); status != "" {
		t.Errorf("the demo changed the repository:\n%s", status)
	}
}
