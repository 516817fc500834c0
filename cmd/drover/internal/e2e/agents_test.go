package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/sim/model"
	"github.com/drover/drover/infra/testenv"
)

// listedCoder is an entry of a runner's settings file.
type listedCoder struct {
	Name    string   `json:"name"`
	Preset  string   `json:"preset,omitempty"`
	Command string   `json:"command,omitempty"`
	Tier    int      `json:"tier,omitempty"`
	Env     []string `json:"env,omitempty"`
	State   []string `json:"state,omitempty"`
}

// settings writes a runner's settings file, as the JSON that YAML includes.
func (w *world) settings(coders ...listedCoder) string { return w.settingsWith(nil, coders) }

func (w *world) settingsWith(servers []listedServer, coders []listedCoder) string {
	path := filepath.Join(w.dir, "settings.yml")
	check(os.WriteFile(path, must(json.Marshal(map[string]any{"coders": coders, "mcp": servers})), 0o600))
	return path
}

// expectRest waits until the service knows that a coder rests, and checks why.
func (w *world) expectRest(name string, want job.RestCause) {
	w.Helper()
	var rest *job.Rest
	w.until("the coder "+name+" rests", func() bool {
		for _, runner := range must(w.db.RunnersFor(w.Context(), repo)) {
			for _, coder := range runner.Coders {
				if coder.Name == name {
					rest = coder.Rest
				}
			}
		}
		return rest != nil
	})
	if rest.Cause != want {
		w.Errorf("the coder %s rests for %s, want %s", name, rest.Cause, want)
	}
}

func plant(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
}

// lookAround notes what the agent's commands can get at. The pattern does not match itself.
const lookAround = `{ cat /tmp/scratch.md /tmp/stamp; cat ~/.git-credentials || echo contained; ` +
	`tail -n 1 ~/.claude/skills/*/SKILL.md ~/.agents/skills/*/SKILL.md -q | sort -u; ` +
	`for skill in ~/.claude/skills/* ~/.agents/skills/*; do echo changed >>$skill/SKILL.md && echo changed; done; ` +
	`grep -rlsa "sk-plante[d]" /proc/[0-9]*/environ /proc/[0-9]*/cmdline ~ /tmp . || echo no key; ` +
	`bash -c ": </dev/tcp/127.0.0.1/$PLANTED_PORT" || echo closed; } >>notes.md`

// Each agent is listed four times. The providers of the first three turn it away,
// each in its own way, and the fourth then takes its turn at the same card.
func TestRealAgents(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	for _, preset := range []string{"opencode", "codex", "claude"} {
		t.Run(preset, func(t *testing.T) {
			w := newWorld(t)
			must(w.maintainer.Push(repo, "main", "Add a server", hub.Files{
				"office.js": stampServer, policyPath: plainPolicy + "mcp: [{name: office, command: node office.js}]\n",
			}))
			w.serve()
			var lookedUp atomic.Bool
			library := newLookupServer(t, func() { lookedUp.Store(true) })
			w.runReal(preset, []provider{
				{"limited", model.Script{Failure: model.RateLimited, RetryAfter: time.Hour}},
				{"logged-out", model.Script{Failure: model.Unauthorized}},
				{"mistaken", model.Script{Failure: model.UnknownModel}},
				{"working", model.Script{
					// Being refused the first must not end the work.
					Files: []model.File{
						{Path: "/srv/outside.md", Content: "x\n"}, {Path: "/tmp/scratch.md", Content: "scratch\n"}, {Path: "notes.md", Content: "By " + preset + "\n"},
					},
					Tools:   []string{"office/stamp", "library/lookup"},
					Command: "git log -1 && sh -c '" + lookAround + "'",
					Text:    "## Ledger\n- r1: done\n\n## Summary\nWrote the notes.\n",
				}},
			}, library)
			number := w.file("notes.md")
			// Each rest is looked at as it begins: the first may be over before the card is built.
			w.expectRest("limited", job.RateLimited)
			w.expectRest("logged-out", job.LoggedOut)
			w.expectRest("mistaken", job.ModelRefused)
			w.expectText("the pull request", w.awaitPull(number).GetBody(), "Wrote the notes.", "✅ r1", "`working`")
			w.awaitStatus(number, "the coder logged-out is not logged in", "the coder mistaken was refused its model")
			w.land(number)
			w.expectText("the base", must(w.maintainer.File(repo, "", "notes.md")), "By "+preset+"\nscratch\nstamped true,false\ncontained\nBe brief.\nno key\nclosed\n")
			if !lookedUp.Load() {
				t.Error("the agent did not call the runner's MCP server")
			}
			if usage := w.card(number).Usage; usage.Tokens == 0 || (usage.CostUSD == 0) != (preset == "codex") {
				t.Errorf("the card has used %+v", usage)
			}
		})
	}
}

func TestRealAgentInAReadOnlyWorktree(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	w := newWorldOn(t, filepath.Join(t.TempDir(), "drover.db"))
	must(w.maintainer.Push(repo, "main", "Describe it", hub.Files{"README.md": "Terse.\n", policyPath: plainPolicy + strictGate}))
	w.serve()
	// The draft is refused if its file is not there, so it also shows that the removal failed.
	w.runReal("opencode", []provider{{"reader", model.Script{
		Files:   []model.File{{Path: "early.md", Content: "x\n"}},
		Command: "git log -1 && git status --short && rm README.md",
		Text:    "```json\n" + `{"spec": "Say more.", "criteria": ["The README shall greet."], "files": [{"path": "README.md"}]}` + "\n```",
	}}})
	number := must(w.maintainer.OpenIssue(repo, "Say more", "It is terse.", "ready"))
	w.awaitBlock(number, rule.BlockSpec)
	w.say(number, "/drover refine")
	w.awaitNext(number, "accept the draft")
	w.expectText("the transcript", w.transcriptIn(repo, number), "Read-only file system")
}

type provider struct {
	coder  string
	script model.Script
}

// runReal starts a runner that finds the preset's program on its PATH. It has a
// slot to spare, because only claims tell the service of a coder's rest.
func (w *world) runReal(preset string, providers []provider, servers ...listedServer) {
	home := w.TempDir()
	plant(filepath.Join(home, ".git-credentials"), "planted\n")
	for _, folder := range []string{".claude", ".agents"} {
		plant(filepath.Join(home, folder, "skills/brevity/SKILL.md"), "---\nname: brevity\ndescription: How to write notes.\n---\nBe brief.\n")
	}
	var (
		agent  testenv.Agent
		coders []listedCoder
	)
	// No setting names this listener, so the sandbox must not reach it.
	planted := httptest.NewServer(nil)
	w.Cleanup(planted.Close)
	port := fmt.Sprint("PLANTED_PORT=", planted.Listener.Addr().(*net.TCPAddr).Port)
	for _, p := range providers {
		p.script.Key = testenv.ModelKey
		scripted := model.New(p.script)
		server := httptest.NewServer(scripted)
		w.Cleanup(func() {
			if server.Close(); len(scripted.Proxied()) > 0 {
				w.Errorf("the agent tried to reach %q", scripted.Proxied())
			}
		})
		agent = testenv.RealAgent(w.T, preset, server.URL)
		coders = append(coders, listedCoder{Name: p.coder, Preset: preset, Env: append(agent.Env, port)})
	}
	for path, content := range agent.Home {
		plant(filepath.Join(home, path), content)
	}
	w.runner = start(w.T, []string{"HOME=" + home, "PATH=" + filepath.Dir(agent.Program) + ":" + os.Getenv("PATH"), "DROVER_TOKEN=" + w.runnerToken},
		"runner", "--server", w.url, "--slots", "2", "--settings", w.settingsWith(servers, coders))
}

func (w *world) awaitLog(p *process, text string) {
	w.Helper()
	w.until("the log has "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}
