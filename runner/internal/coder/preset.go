package coder

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// preset is how to run a well-known agent with the login of its own CLI. It lets
// in single files, because the folders around them also hold the agent's
// memories of other repositories. Its paths are as Spec.locate reads them.
type preset struct {
	name, command string
	// cli is the agent's own program, where an adapter speaks ACP for it.
	cli        string
	npmPackage string
	loginHint  string
	env        []string
	// folder is the agent's own, with its login.
	folder string
	// login is a file whose refresh tokens work once. The agent refreshes them
	// refreshMargin before they expire.
	login         string
	refreshMargin time.Duration
	// appServer are the arguments that start Codex's own server in place of the adapter.
	appServer []string
	// lastingLogins have no token that a refresh uses up, so plain copies will do.
	lastingLogins []string
	// account is a file in which the agent saves a key, and the part of it that belongs to the login.
	account               excerpt
	settings, hookFolders []string
	skillFolders          []string
	// catalogue is its copy of the list of providers.
	catalogue string
	clouds    []cloud
	// fallbackProvider is where the agent turns by itself when no model is chosen.
	fallbackProvider string
	// modelVariable chooses the model. Without one, the session's option does.
	modelVariable string
	// mode is set in every session, and sandboxedMode instead inside the sandbox.
	mode, sandboxedMode string
	// losesAnswers says that the answer to a request for permission may not arrive.
	losesAnswers bool
}

// excerpt is some keys of a JSON file.
type excerpt struct {
	path string
	keys []string
}

// cloud is a provider that the user chooses with a variable.
type cloud struct {
	chosenBy string
	// authType chooses it in Gemini's settings.
	authType string
	env      []string
	// modelKey opens only the models. Where it is set, the wider credentials stay out.
	modelKey    string
	credentials []string
	// keyFile is a variable that names a file of credentials.
	keyFile string
}

const (
	claudeHome   = "${CLAUDE_CONFIG_DIR:~/.claude}"
	codexHome    = "${CODEX_HOME:~/.codex}"
	geminiHome   = "${GEMINI_CLI_HOME:~}/.gemini"
	qwenHome     = "${QWEN_HOME:~/.qwen}"
	openCodeData = "${XDG_DATA_HOME:~/.local/share}/opencode"
	// sharedSkills are read by several agents.
	sharedSkills   = "${HOME:~}/.agents/skills"
	openCodeConfig = "${XDG_CONFIG_HOME:~/.config}/opencode"
)

var presets = []preset{
	{
		name: "claude", command: "claude-agent-acp", cli: "claude", npmPackage: "@agentclientprotocol/claude-agent-acp",
		loginHint: "run `claude-agent-acp --cli auth login`",
		env: []string{
			"CLAUDE_CODE_MAX_RETRIES=2", // by default it retries a refused key for minutes, in silence
			"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false", "DISABLE_AUTOUPDATER=1",
			"MCP_CONNECTION_NONBLOCKING=0",                           // by default it does not wait for its MCP servers
			"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1", // every session would be refused GitHub for it
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR",
			"ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_HAIKU_MODEL",
		},
		folder: claudeHome, skillFolders: []string{claudeHome + "/skills"},
		login: claudeHome + "/.credentials.json", refreshMargin: 5 * time.Minute,
		// The rest of this file has the user's history in every repository.
		account:  excerpt{path: "${CLAUDE_CONFIG_DIR:~}/.claude.json", keys: []string{"primaryApiKey", "customApiKeyResponses", "oauthAccount"}},
		settings: []string{claudeHome + "/settings.json", "/etc/claude-code/managed-settings.json"}, hookFolders: []string{claudeHome + "/hooks"},
		clouds: []cloud{
			{
				chosenBy: "CLAUDE_CODE_USE_BEDROCK", modelKey: "AWS_BEARER_TOKEN_BEDROCK",
				env:         []string{"AWS_REGION", "AWS_DEFAULT_REGION", "ANTHROPIC_BEDROCK_BASE_URL", "CLAUDE_CODE_SKIP_BEDROCK_AUTH"},
				credentials: []string{"AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"},
			},
			{
				chosenBy: "CLAUDE_CODE_USE_VERTEX", keyFile: "GOOGLE_APPLICATION_CREDENTIALS",
				env: []string{"CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_BASE_URL", "CLAUDE_CODE_SKIP_VERTEX_AUTH"},
			},
		},
		modelVariable: "ANTHROPIC_MODEL", mode: "default",
	},
	{
		name: "codex", command: "codex-acp", cli: "codex", npmPackage: "@agentclientprotocol/codex-acp", loginHint: "run `codex-acp cli login`",
		env: []string{
			`DEFAULT_AUTH_REQUEST={"methodId":"api-key"}`, // without a login, it would not look at these keys by itself
			"OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_HOME", "NO_BROWSER=1",
		},
		folder: codexHome, skillFolders: []string{codexHome + "/skills", sharedSkills},
		login: codexHome + "/auth.json", refreshMargin: 5 * time.Minute, appServer: []string{"cli", "app-server"},
		settings:      []string{codexHome + "/config.toml"},
		sandboxedMode: "agent-full-access", // its own sandbox cannot always start inside another
	},
	{
		name: "gemini", command: "gemini --acp", npmPackage: "@google/gemini-cli", loginHint: "run `gemini` and sign in",
		env: []string{
			"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_HOME",
			"GEMINI_CLI_TRUST_WORKSPACE=true", "NO_BROWSER=1",
		},
		lastingLogins: []string{geminiHome + "/oauth_creds.json", geminiHome + "/google_accounts.json"},
		account:       excerpt{path: geminiHome + "/gemini-credentials.json"},
		folder:        geminiHome, skillFolders: []string{geminiHome + "/skills", sharedSkills},
		settings: []string{geminiHome + "/settings.json", geminiHome + "/.env"}, hookFolders: []string{geminiHome + "/hooks"},
		clouds: []cloud{{
			chosenBy: "GOOGLE_GENAI_USE_VERTEXAI", authType: "vertex-ai",
			modelKey: "GOOGLE_API_KEY", keyFile: "GOOGLE_APPLICATION_CREDENTIALS", env: []string{"GOOGLE_CLOUD_LOCATION"},
		}},
		modelVariable: "GEMINI_MODEL",
	},
	{
		name: "opencode", command: "opencode acp", npmPackage: "opencode-ai", loginHint: "run `opencode auth login`",
		env: []string{
			"OPENCODE_PRINT_LOGS=1", "OPENCODE_LOG_LEVEL=ERROR", // only its log tells of a rate limit
			"OPENCODE_API_KEY", "OPENCODE_CONFIG_CONTENT", "OPENCODE_DISABLE_AUTOUPDATE=1",
		},
		folder: openCodeData, login: openCodeData + "/auth.json", catalogue: "${XDG_CACHE_HOME:~/.cache}/opencode/models.json",
		skillFolders:     []string{openCodeConfig + "/skills", openCodeConfig + "/skill", "${HOME:~}/.claude/skills", sharedSkills},
		settings:         []string{openCodeConfig + "/config.json", openCodeConfig + "/opencode.json", openCodeConfig + "/opencode.jsonc"},
		fallbackProvider: "opencode", losesAnswers: true,
	},
	{
		name: "qwen", command: "qwen --acp", npmPackage: "@qwen-code/qwen-code",
		loginHint: "run `qwen` and enter /auth, or set all of `OPENAI_API_KEY`, `OPENAI_BASE_URL` and `OPENAI_MODEL`",
		env:       []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL", "DASHSCOPE_API_KEY", "QWEN_HOME", "NO_BROWSER=1"},
		folder:    qwenHome, skillFolders: []string{qwenHome + "/skills"},
		login: qwenHome + "/oauth_creds.json", refreshMargin: 30 * time.Second,
		settings: []string{qwenHome + "/settings.json", qwenHome + "/.env"}, hookFolders: []string{qwenHome + "/hooks"},
		modelVariable: "OPENAI_MODEL",
	},
	{
		name: "proto", command: "proto --acp", npmPackage: "@protolabsai/proto", loginHint: "run `proto setup`",
		env:      []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "NO_BROWSER=1"},
		settings: []string{"${HOME:~}/.proto/settings.json", "${HOME:~}/.proto/.env"},
	},
}

func presetNamed(name string) (preset, bool) {
	return findPreset(func(p preset) bool { return strings.EqualFold(p.name, strings.TrimSpace(name)) })
}

// packageRunners start the program of an npm package that they are given.
var packageRunners = []string{"npx", "bunx", "pnpx", "pnpm", "npm", "yarn"}

// presetRunning returns the zero preset for a command whose agent is not well known.
func presetRunning(args []string) preset {
	program := filepath.Base(args[0])
	p, _ := findPreset(func(p preset) bool {
		isPackage := func(arg string) bool { return arg == p.npmPackage || strings.HasPrefix(arg, p.npmPackage+"@") }
		return p.program() == program || (slices.Contains(packageRunners, program) && slices.ContainsFunc(args, isPackage))
	})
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
