package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Agent is a pinned coding agent, set up to work offline against a scripted model.
type Agent struct {
	// Program speaks ACP under the name that its package installs it by.
	Program string
	// Env points it at the model, and turns its telemetry off. The model is also
	// its proxy, so that it hears of any attempt to reach the outside.
	Env []string
	// Home is the files that it needs below its home, by path.
	Home map[string]string
}

// ModelKey is the made-up key that each agent is set up with.
const ModelKey = "sk-planted-for-the-model"

// Commands need no permission, as by default. If OpenCode lost that answer, nothing
// would tell the runner that the command is not just slow.
const openCodeConfig = `{"autoupdate":false,"share":"disabled","model":"mock/m1","enabled_providers":["mock"],` +
	`"permission":{"edit":"ask"},` +
	`"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":%q,"apiKey":"` + ModelKey + `"},` +
	`"models":{"m1":{"tool_call":true,"limit":{"context":100000,"output":4000},"cost":{"input":3,"output":15}}}}}}`

const codexConfig = `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
features = {plugins = false, apps = false}
model_providers.mock = {name = "mock", base_url = "http://127.0.0.1:1/v1", wire_api = "responses", env_key = "OPENAI_API_KEY"}
`

// RealAgent returns opencode, codex or claude. Only an Isolated test may call it.
func RealAgent(t *testing.T, name, modelURL string) Agent {
	t.Helper()
	if os.Getenv(isolatedTest) == "" {
		t.Fatal("a real agent runs only in an Isolated test")
	}
	env := []string{"HTTP_PROXY=" + modelURL, "HTTPS_PROXY=" + modelURL, "NO_PROXY=127.0.0.1,localhost", "AWS_EC2_METADATA_DISABLED=true"}
	switch name {
	case "opencode":
		// The package's install script, which is never run, would only link this binary.
		return Agent{Program: NPM(t, "opencode-"+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1)+"/bin/opencode"), Env: append(env,
			"OPENCODE_CONFIG_CONTENT="+fmt.Sprintf(openCodeConfig, modelURL+"/v1"),
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			// It installs its plugin package in the background whatever it is told.
			"npm_config_offline=true", "npm_config_registry="+modelURL+"/npm/",
		)}
	case "codex":
		// The address is in a variable, so that several can share one home.
		return Agent{Program: NPM(t, ".bin/codex-acp"), Home: map[string]string{".codex/config.toml": codexConfig}, Env: append(env,
			"OPENAI_API_KEY="+ModelKey, fmt.Sprintf(`CODEX_CONFIG={"model_providers.mock.base_url":%q}`, modelURL+"/v1"),
		)}
	case "claude":
		return Agent{Program: NPM(t, ".bin/claude-agent-acp"), Env: append(env,
			"ANTHROPIC_API_KEY="+ModelKey, "ANTHROPIC_BASE_URL="+modelURL,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
			"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
		)}
	}
	t.Fatalf("no agent named %q is pinned", name)
	return Agent{}
}

// OpenCode returns the command line of that RealAgent, quoted as for a shell, and
// its whole environment.
func OpenCode(t *testing.T, modelURL, home string) (command string, env []string) {
	t.Helper()
	agent, temp := RealAgent(t, "opencode", modelURL), filepath.Join(home, "tmp")
	if err := os.MkdirAll(temp, 0o700); err != nil {
		t.Fatal(err)
	}
	return "'" + strings.ReplaceAll(agent.Program, "'", `'\''`) + "' acp", append(agent.Env, "PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+temp)
}
