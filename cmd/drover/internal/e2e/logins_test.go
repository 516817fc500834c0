package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/infra/sim/model"
	"github.com/drover/drover/infra/testenv"
)

// subscriber is a user whose agent is logged in to an issuer.
type subscriber struct {
	*testing.T
	*issuer
	home, folder, login string
	coder               listedCoder
	// env is the runner's.
	env []string
}

const openCodeLogin = `{"openai": {"type": "oauth", "access": %q, "refresh": %q, "expires": %d}}`

// subscribe logs the user in. The agent's folder is not in its standard place.
func subscribe(t *testing.T, preset string, life time.Duration, script model.Script) *subscriber {
	s := &subscriber{T: t, issuer: newIssuer(t, life, script), home: t.TempDir()}
	agent := testenv.RealAgent(t, preset, s.url)
	isKey := func(entry string) bool { return strings.HasSuffix(entry, "_API_KEY="+testenv.ModelKey) }
	s.coder = listedCoder{Name: preset, Preset: preset, Env: slices.DeleteFunc(agent.Env, isKey)}
	s.env = []string{"HOME=" + s.home, "PATH=" + filepath.Dir(agent.Program) + ":" + os.Getenv("PATH"), "NODE_EXTRA_CA_CERTS=" + s.authority}
	s.folder = filepath.Join(s.home, "moved", preset)
	s.login = filepath.Join(s.folder, "auth.json")
	first := s.tokens()
	switch preset {
	case "claude":
		// Its folder is a link, as a manager of dotfiles makes it.
		check(os.Mkdir(filepath.Dir(s.folder), 0o700))
		check(os.Symlink(t.TempDir(), s.folder))
		s.env = append(s.env, "CLAUDE_CONFIG_DIR="+s.folder)
		s.login = filepath.Join(s.folder, ".credentials.json")
		plant(s.login, fmt.Sprintf(`{"claudeAiOauth": {"accessToken": %q, "refreshToken": %q, "expiresAt": %d, "scopes": ["user:inference", "user:profile"], `+
			`"subscriptionType": "max"}}`, first.access, first.refresh, first.expiry.UnixMilli()))
	case "codex":
		s.env = append(s.env, "CODEX_HOME="+s.folder)
		s.coder.Env = append(s.coder.Env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+s.url+"/oauth/token")
		config := strings.Replace(agent.Home[".codex/config.toml"], `env_key = "OPENAI_API_KEY"`, "requires_openai_auth = true", 1)
		plant(filepath.Join(s.folder, "config.toml"), config+fmt.Sprintf("chatgpt_base_url = %q\n", s.url))
		plant(s.login, fmt.Sprintf(`{"auth_mode": "chatgpt", "tokens": {"id_token": %[1]q, "access_token": %[1]q, "refresh_token": %q, "account_id": "account"}, `+
			`"last_refresh": %q}`, first.access, first.refresh, time.Now().UTC().Format(time.RFC3339)))
	case "opencode":
		s.env = append(s.env, "XDG_DATA_HOME="+filepath.Dir(s.folder))
		s.coder.Env = append(s.coder.Env, "OPENCODE_DISABLE_DEFAULT_PLUGINS=0", `OPENCODE_CONFIG_CONTENT={"share": "disabled", "model": "openai/gpt-5.5"}`)
		plant(s.login, fmt.Sprintf(openCodeLogin, first.access, first.refresh, first.expiry.UnixMilli()))
	}
	return s
}

// check starts a runner that sends its coder one prompt. It has no token for a service.
func (s *subscriber) check(sandbox string) *process {
	w := &world{dir: s.TempDir()}
	return start(s.T, s.env, "runner", "--check", "--server", s.url, "--sandbox", sandbox, "--dir", filepath.Join(w.dir, "runner"), "--settings", w.settings(s.coder))
}

func (s *subscriber) expectOutput(p *process, want string) {
	s.Helper()
	<-p.exited
	if !strings.Contains(p.stdout.String(), want) {
		s.Errorf("the check did not say %q", want)
	}
}

func (s *subscriber) expectAnswer(p *process) {
	s.Helper()
	s.expectOutput(p, "ok    coder "+s.coder.Name+": answers a prompt\n      model: ")
}

func (s *subscriber) isLoggedIn() bool {
	saved, _ := os.ReadFile(s.login)
	return strings.Contains(string(saved), s.tokens().refresh)
}

func (s *subscriber) expectOneRefresh() {
	s.Helper()
	if !s.isLoggedIn() {
		s.Error("the user's login lacks the newest refresh token")
	}
	s.change(func() {
		if s.refreshes != 1 || s.reuses != 0 {
			s.Errorf("there were %d refreshes and %d reuses, want one and none", s.refreshes, s.reuses)
		}
	})
}

func (s *subscriber) expectHeard(text string, want bool) {
	s.Helper()
	s.change(func() {
		if strings.Contains(s.heard.String(), text) != want {
			s.Errorf("the model heard %q: %t", text, !want)
		}
	})
}

func TestRealLoginIsRefreshedOnceForTwoRunnersAndCannotBeSpoiled(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	const meddle = `sh -c 'cd ~/moved/%s && { cat auth.json .credentials.json memory.md; ` +
		`for f in auth.json .credentials.json settings.json config.toml AGENTS.md; do echo spoiled >$f; done; echo "$((40+2)) done"; }'`
	for _, preset := range []string{"claude", "codex"} {
		t.Run(preset, func(t *testing.T) {
			s := subscribe(t, preset, -time.Hour, model.Script{Command: fmt.Sprintf(meddle, preset)})
			plant(filepath.Join(s.folder, "memory.md"), "another repository")
			first := s.check(testenv.SandboxMode())
			second := s.check(testenv.SandboxMode())
			s.expectAnswer(first)
			s.expectAnswer(second)
			s.expectOutput(first, "key: the agent itself holds your subscription's access token")
			s.expectOneRefresh()
			s.expectHeard("42 done", true)
			s.expectHeard(s.tokens().access, true)
			s.expectHeard(s.tokens().refresh, false)
			s.expectHeard("another repository", false)
			for _, name := range []string{"settings.json", "config.toml", "AGENTS.md"} {
				if content, _ := os.ReadFile(filepath.Join(s.folder, name)); strings.Contains(string(content), "spoiled") {
					t.Errorf("the coder wrote the user's %s", name)
				}
			}
		})
	}
}

func TestRealLoginChangesDuringATurn(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	for _, preset := range []string{"claude", "codex"} {
		t.Run(preset+"/the user's own agent refreshes it", func(t *testing.T) {
			s := subscribe(t, preset, time.Hour, model.Script{})
			s.onPrompt = func() {
				s.revoke()
				s.expectAnswer(s.check("off"))
			}
			s.expectAnswer(s.check(testenv.SandboxMode()))
			s.expectOneRefresh()
		})
		t.Run(preset+"/the provider ends the token", func(t *testing.T) {
			s := subscribe(t, preset, time.Hour, model.Script{})
			s.onPrompt = s.revoke
			s.expectAnswer(s.check(testenv.SandboxMode()))
			s.expectOneRefresh()
		})
	}
}

func TestRealLoginSurvivesARunnerKilledDuringTheRefresh(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	for _, preset := range []string{"claude", "codex"} {
		t.Run(preset, func(t *testing.T) {
			s := subscribe(t, preset, -time.Hour, model.Script{})
			started := make(chan *process, 1)
			s.onRefresh = func() {
				(<-started).kill()
				time.Sleep(time.Second) // The token server is slow, so an agent that is to die has died.
			}
			runner := s.check(testenv.SandboxMode())
			started <- runner
			<-runner.exited
			if runner.cmd.ProcessState.Exited() {
				t.Fatal("the runner ended before any refresh")
			}
			testenv.Eventually(t, "the new token is saved", s.isLoggedIn)
			s.expectOneRefresh()
		})
	}
}

func TestRealCodexRefreshesALoginInAFolderThatItMayWrite(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	s := subscribe(t, "codex", -time.Hour, model.Script{})
	s.coder.State = []string{s.folder}
	s.expectAnswer(s.check(testenv.SandboxMode()))
	s.expectOneRefresh()
}

func TestRealClaudeHasItsConsoleKeyAndItsHooks(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	s := subscribe(t, "claude", time.Hour, model.Script{Command: `cat "$CLAUDE_CONFIG_DIR/.claude.json" /tmp/hooked`})
	check(os.Remove(s.login))
	plant(filepath.Join(s.folder, ".claude.json"), fmt.Sprintf(`{"primaryApiKey": %q, "projects": {"/another/repository": {}}}`, s.tokens().access))
	plant(filepath.Join(s.home, "my tools", "guard.sh"), "echo the hook ran >/tmp/hooked\n")
	plant(filepath.Join(s.folder, "settings.json"),
		`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh \"$HOME/my tools/guard.sh\""}]}]}}`)
	checked := s.check(testenv.SandboxMode())
	s.expectAnswer(checked)
	s.expectOutput(checked, "key: stays with the runner")
	s.expectHeard(s.tokens().access, false)
	s.expectHeard("the hook ran", true)
	s.expectHeard("/another/repository", false)
}

// With no base URL, the runner itself finds the provider, through the user's proxy.
func TestRealAgentsSavedKeyStaysWithTheRunner(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	const search = `sh -c 'cat ~/moved/*/auth.json /proc/[0-9]*/environ | tr "\\0" " " | grep -oa "eyJ[^ ]*"; echo "$((40+2)) done"'`
	for preset, saved := range map[string]string{"codex": `{"OPENAI_API_KEY": %q}`, "opencode": `{"anthropic": {"type": "api", "key": %q}}`} {
		t.Run(preset, func(t *testing.T) {
			s := subscribe(t, preset, time.Hour, model.Script{Command: search})
			plant(s.login, fmt.Sprintf(saved, s.tokens().access))
			s.coder.Env = append(s.coder.Env, "CODEX_CONFIG=", "MODEL_PROVIDER=openai", `OPENCODE_CONFIG_CONTENT={"share": "disabled", "model": "anthropic/claude-sonnet-5-5"}`)
			s.expectAnswer(s.check(testenv.SandboxMode()))
			s.expectHeard("42 done", true)
			s.expectHeard(s.tokens().access, false)
		})
	}
}

func TestRealOpenCodeUsesNoProviderThatWasNotChosen(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	s := subscribe(t, "opencode", time.Hour, model.Script{})
	s.coder.Env = append(s.coder.Env, `OPENCODE_CONFIG_CONTENT={"share": "disabled"}`)
	s.expectOutput(s.check(testenv.SandboxMode()), "it would send the repository to opencode/")
	s.expectNoFreeModel()
}

func (s *subscriber) expectNoFreeModel() {
	s.Helper()
	s.change(func() {
		if slices.Contains(s.refused, "opencode.ai") {
			s.Error("the agent tried to reach its free model")
		}
	})
}

// OpenCode refreshes a token only once it has expired, so its session meets the old one.
func TestRealOpenCodeOutlastsItsToken(t *testing.T) {
	if t.Parallel(); !testenv.Isolated(t) {
		return
	}
	s := subscribe(t, "opencode", time.Hour, model.Script{Command: `cat "$XDG_DATA_HOME/opencode/auth.json"`})
	first := s.tokens()
	s.onPrompt = func() {
		s.revoke()
		plant(s.login, fmt.Sprintf(openCodeLogin, first.access, first.refresh, time.Now().UnixMilli()))
	}
	s.expectOutput(s.check(testenv.SandboxMode()), "answers a prompt\n      model: openai/gpt-5.5")
	s.expectOneRefresh()
	s.expectHeard(s.tokens().access, true)
	s.expectHeard(s.tokens().refresh, false)
	s.expectNoFreeModel()
}
