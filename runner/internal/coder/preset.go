package coder

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// preset is how to run a well-known agent with the login of its own CLI. It lets
// in single files, because the folders around them also hold the agent's
// memories of other repositories.
type preset struct {
	name, command string
	// cli is the agent's own program, where an adapter speaks ACP for it.
	cli        string
	npmPackage string
	login      string
	env        []string
	// logins are writable, so that a token can be refreshed.
	logins, settings []string
	// modelVariable chooses the model. Without one, the session's option does.
	modelVariable string
	// mode is set in every session, and sandboxedMode instead inside the sandbox.
	mode, sandboxedMode string
	// losesAnswers says that the answer to a request for permission may not arrive.
	losesAnswers bool
}

var presets = []preset{
	{
		name: "claude", command: "claude-agent-acp", cli: "claude", npmPackage: "@agentclientprotocol/claude-agent-acp", login: "run `claude` and enter /login",
		env: []string{
			"CLAUDE_CODE_MAX_RETRIES=2", // by default it retries a refused key for minutes, in silence
			"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false", "DISABLE_AUTOUPDATER=1",
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN",
		},
		logins: []string{"~/.claude/.credentials.json"}, settings: []string{"~/.claude/settings.json"},
		modelVariable: "ANTHROPIC_MODEL", mode: "default",
	},
	{
		name: "codex", command: "codex-acp", cli: "codex", npmPackage: "@agentclientprotocol/codex-acp", login: "run `codex login`",
		env: []string{
			`DEFAULT_AUTH_REQUEST={"methodId":"api-key"}`, // without a login, it would not look at these keys by itself
			"OPENAI_API_KEY", "CODEX_API_KEY", "NO_BROWSER=1",
		},
		logins: []string{"~/.codex/auth.json"}, settings: []string{"~/.codex/config.toml"},
		sandboxedMode: "agent-full-access", // its own sandbox cannot always start inside another
	},
	{
		name: "gemini", command: "gemini --acp", npmPackage: "@google/gemini-cli", login: "run `gemini` and sign in",
		env:    []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_TRUST_WORKSPACE=true", "NO_BROWSER=1"},
		logins: []string{"~/.gemini/oauth_creds.json", "~/.gemini/google_accounts.json"}, settings: []string{"~/.gemini/settings.json", "~/.gemini/.env"},
		modelVariable: "GEMINI_MODEL",
	},
	{
		name: "opencode", command: "opencode acp", npmPackage: "opencode-ai", login: "run `opencode auth login`",
		env: []string{
			"OPENCODE_PRINT_LOGS=1", "OPENCODE_LOG_LEVEL=ERROR", // only its log tells of a rate limit
			"OPENCODE_API_KEY", "OPENCODE_CONFIG_CONTENT", "OPENCODE_DISABLE_AUTOUPDATE=1",
		},
		logins: []string{"~/.local/share/opencode/auth.json"}, settings: []string{"~/.config/opencode/opencode.json", "~/.config/opencode/opencode.jsonc"},
		losesAnswers: true,
	},
	{
		name: "qwen", command: "qwen --acp", npmPackage: "@qwen-code/qwen-code", login: "run `qwen` and enter /auth",
		env:    []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL", "DASHSCOPE_API_KEY", "NO_BROWSER=1"},
		logins: []string{"~/.qwen/oauth_creds.json"}, settings: []string{"~/.qwen/settings.json", "~/.qwen/.env"},
		modelVariable: "OPENAI_MODEL",
	},
	{
		name: "proto", command: "proto --acp", npmPackage: "@protolabsai/proto", login: "run `proto setup`",
		env:      []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "NO_BROWSER=1"},
		settings: []string{"~/.proto/settings.json", "~/.proto/.env"},
	},
}

func presetNamed(name string) (preset, bool) {
	return findPreset(func(p preset) bool { return strings.EqualFold(p.name, strings.TrimSpace(name)) })
}

// presetRunning returns the zero preset for a program that is not well known.
func presetRunning(program string) preset {
	p, _ := findPreset(func(p preset) bool { return p.program() == filepath.Base(program) })
	return p
}

func findPreset(matches func(preset) bool) (preset, bool) {
	if at := slices.IndexFunc(presets, matches); at >= 0 {
		return presets[at], true
	}
	return preset{}, false
}

func presetNames(presets []preset) (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

func (p preset) program() string { return strings.Fields(p.command)[0] }

func (p preset) installHint() string {
	if p.npmPackage == "" {
		return "install it or give its full path"
	}
	return "install it with `npm install -g " + p.npmPackage + "`"
}

// NoneGiven is the error of a runner without coders. It lists those on PATH.
func NoneGiven() error {
	onPath := func(program string) bool { _, err := exec.LookPath(program); return err == nil }
	var found []string
	for _, p := range presets {
		if onPath(p.program()) {
			found = append(found, "--coder "+p.name)
		} else if onPath(p.cli) {
			found = append(found, fmt.Sprintf("--coder %s (needs its adapter: %s)", p.name, p.installHint()))
		}
	}
	if found == nil {
		return fmt.Errorf("a runner needs a coder, and none of %s is on PATH: install one and name it with --coder, "+
			"or give --coder the command of any ACP agent", strings.Join(presetNames(presets), ", "))
	}
	return errors.New("a runner needs a coder. These are on PATH:\n  " + strings.Join(found, "\n  "))
}
