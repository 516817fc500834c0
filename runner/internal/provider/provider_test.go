package provider

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/runner/internal/gateway"
)

// Every planted key starts with "sk-planted".
const (
	key   = "sk-planted-in-use"
	spare = "sk-planted-spare"
)

type setup struct {
	preset, model string
	env           []string
	// files are in one folder.
	files map[string]string
}

type outcome struct {
	Access
	// seen is all that the agent gets, and routes what the gateway does.
	seen, routes string
}

func (s setup) arrange(t *testing.T, sandboxed bool) (outcome, error) {
	t.Helper()
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	agent := Agent{Preset: s.preset, Model: s.model, Env: s.env, Login: at("login.json"), Account: at("account.json"), Catalogue: at("models.json")}
	for _, name := range map[string][]string{"codex": {"config.toml"}, "gemini": {"settings.json", ".env"}}[s.preset] {
		agent.Settings = append(agent.Settings, at(name))
	}
	if agent.Settings == nil {
		agent.Settings = []string{at("settings.json")}
	}
	agent.Ask = func([]string, ...string) string { return s.files["listing"] }
	shown := map[string][]byte{}
	for name, content := range s.files {
		shown[at(name)] = []byte(content)
		agent.Files = append(agent.Files, at(name))
		if err := os.WriteFile(at(name), shown[at(name)], 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var routes []string
	serve := Serve(func(route gateway.Route) (string, error) {
		words := []string{route.Upstream.String()}
		for _, name := range slices.Sorted(maps.Keys(route.Keys)) {
			value, _ := route.Keys[name].Value(t.Context())
			words = append(words, value)
		}
		for name := range route.Header {
			words = append(words, name+"="+route.Header.Get(name))
		}
		routes = append(routes, strings.Join(words, " "))
		return "http://gateway", nil
	})
	if !sandboxed {
		serve = nil
	}
	access, err := Arrange(agent, serve)
	if access.Lends != nil {
		lent := peek(agent.Login)
		maps.DeleteFunc(lent, func(entry string, _ any) bool { return !access.Lends(entry) })
		shown[agent.Login] = fmt.Append(nil, lent)
	}
	maps.Copy(shown, access.Files)
	return outcome{Access: access, seen: fmt.Sprintf("%s %s", access.Env, shown), routes: strings.Join(routes, "; ")}, err
}

const chatGPTLogin = `{"OPENAI_API_KEY": "` + spare + `", "auth_mode": "chatgpt", "tokens": {"access_token": "a"}}`

func TestWhereverAKeyIsKeptTheAgentGetsNone(t *testing.T) {
	const catalogueHost = "models.opencode.ai"
	for name, row := range map[string]struct {
		setup
		routes, hosts, sees string
	}{
		"claude, from the environment, beside a login and another coder's key": {
			setup: setup{preset: "claude", env: []string{"ANTHROPIC_API_KEY=" + key, "COPY=is " + key, "OPENAI_API_KEY=" + spare},
				files: map[string]string{"login.json": `{"claudeAiOauth": {"accessToken": "` + spare + `"}}`, "granted.sh": "KEY=" + key}},
			routes: "https://api.anthropic.com " + key, sees: "ANTHROPIC_BASE_URL=http://gateway",
		},
		"claude, from settings that win": {
			setup: setup{preset: "claude", env: []string{"ANTHROPIC_AUTH_TOKEN=" + spare}, files: map[string]string{"settings.json": "\uFEFF" + `{"model": "opus", "env": {` +
				`"ANTHROPIC_AUTH_TOKEN": "` + key + `", "ANTHROPIC_BASE_URL": "https://llm.example/a", "ANTHROPIC_CUSTOM_HEADERS": "X-Team-Key: sk-planted-3"}}`}},
			routes: "https://llm.example/a " + key + " X-Team-Key=sk-planted-3", sees: `"model":"opus"`,
		},
		"claude, from the Console": {
			setup:  setup{preset: "claude", files: map[string]string{"account.json": `{"primaryApiKey": "` + key + `", "customApiKeyResponses": ["` + spare + `"]}`}},
			routes: "https://api.anthropic.com " + key, sees: `"primaryApiKey":"` + placeholder,
		},
		"claude, from a helper": {
			setup:  setup{preset: "claude", files: map[string]string{"settings.json": `{"apiKeyHelper": "echo ` + key + `"}`}},
			routes: "https://api.anthropic.com " + key, sees: "echo " + placeholder,
		},
		"claude, with a subscription": {
			setup: setup{preset: "claude", files: map[string]string{
				"login.json": `{"claudeAiOauth": {"accessToken": "held"}, "mcpOAuth": "` + spare + `"}`, "account.json": `{"primaryApiKey": "` + spare + `"}`}},
			hosts: "api.anthropic.com", sees: "held",
		},
		"claude, on Bedrock": {
			setup: setup{preset: "claude", env: []string{"CLAUDE_CODE_USE_BEDROCK=1", "AWS_REGION=eu-west-1", "ANTHROPIC_API_KEY=" + spare}},
			hosts: "bedrock-runtime.eu-west-1.amazonaws.com bedrock.eu-west-1.amazonaws.com sts.eu-west-1.amazonaws.com",
		},
		"codex, from its login": {
			setup:  setup{preset: "codex", env: []string{"CODEX_API_KEY=" + spare}, files: map[string]string{"login.json": `{"OPENAI_API_KEY": "` + key + `"}`}},
			routes: "https://api.openai.com/v1 " + key, sees: `openai_base_url = "http://gateway"`,
		},
		"codex, with a subscription": {
			setup: setup{preset: "codex", env: []string{"OPENAI_API_KEY=" + spare}, files: map[string]string{"login.json": chatGPTLogin}},
			hosts: "chatgpt.com", sees: "access_token",
		},
		"codex, from a profile's provider": {
			setup: setup{preset: "codex", env: []string{"B_KEY=" + spare, "TEAM=sk-planted-3", `CODEX_CONFIG={"model_providers.a.base_url": "https://a.example/v1"}`},
				files: map[string]string{"login.json": chatGPTLogin, "config.toml": "profile = 'p'\r\nprofiles.p.model_provider = 'a'\r\n# once sk-planted-4\r\n" +
					"[model_providers.a]\r\nexperimental_bearer_token = '" + key + "'\r\nquery_params = {v = '1'}\r\nenv_http_headers = {X-Team = 'TEAM'}\r\n" +
					"[model_providers.b]\r\nenv_key = 'B_KEY'\r\nhttp_headers = {api-key = 'sk-planted-5'}\r\n"}},
			routes: "https://a.example/v1?v=1 " + key + " X-Team=sk-planted-3", sees: `base_url = "http://gateway"`,
		},
		"codex, with a local model": {
			setup: setup{preset: "codex", files: map[string]string{"config.toml": "model_provider = 'ollama'"}}, hosts: "localhost:11434",
		},
		"opencode, from its logins, of which one is chosen": {
			setup: setup{preset: "opencode", model: "groq/m", env: []string{"MISTRAL_API_KEY=sk-planted-3"}, files: map[string]string{
				"login.json": `{"groq": {"type": "api", "key": "` + key + `"}, "openai": {"type": "oauth", "access": "` + spare + `"}}`}},
			routes: "https://api.groq.com/openai/v1 " + key, hosts: catalogueHost, sees: `"baseURL":"http://gateway"`,
		},
		"opencode, from a file that its settings name": {
			setup: setup{preset: "opencode", files: map[string]string{"secret": key + "\n", "settings.json": `{"$schema": "https://opencode.ai/config.json", // ` + spare +
				"\n" + `"model": "own/m", "provider": {"own": {"options": {"baseURL": "https://own.example/v1", "apiKey": "{file:secret}",}}}}`}},
			routes: "https://own.example/v1 " + key, hosts: catalogueHost,
		},
		"opencode, by its catalogue, beside a subscription": {
			setup: setup{preset: "opencode", model: "rare/b", env: []string{"RARE_TOKEN=" + key, `OPENCODE_CONFIG_CONTENT={"small_model": "openai/m"}`}, files: map[string]string{
				"login.json":  `{"openai": {"type": "oauth", "access": "held"}, "xai": {"type": "api", "key": "` + spare + `"}}`,
				"models.json": `{"rare": {"api": "https://rare.example/a", "env": ["RARE_TOKEN"], "models": {"b": {"provider": {"api": "https://rare.example/b"}}}}}`}},
			routes: "https://rare.example/b " + key, hosts: catalogueHost + " chatgpt.com", sees: `"b":{"provider":{"api":"http://gateway"}}`,
		},
		"opencode, which is asked for the address": {
			setup: setup{preset: "opencode", model: "opencode/b", env: []string{"OPENCODE_API_KEY=" + key}, files: map[string]string{
				"listing": "opencode/a\n{\n" + `"id": "a", "api": {"url": "https://zen.example/a"}}` + "\nopencode/b\n{\n" + `"id": "b", "api": {"url": "https://zen.example/b"}}`}},
			routes: "https://zen.example/b " + key, hosts: catalogueHost, sees: `"small_model":"opencode/b"`,
		},
		"opencode, on Azure": {
			setup:  setup{preset: "opencode", model: "azure/m", env: []string{"AZURE_RESOURCE_NAME=acme", "AZURE_API_KEY=" + key}},
			routes: "https://acme.openai.azure.com/openai/v1 " + key, hosts: catalogueHost,
		},
		"gemini, from its .env": {
			setup:  setup{preset: "gemini", env: []string{"GOOGLE_API_KEY=" + spare}, files: map[string]string{".env": "export GEMINI_API_KEY='" + key + "'\r\nGEMINI_MODEL=pro\r\n"}},
			routes: "https://generativelanguage.googleapis.com " + key, sees: "GEMINI_MODEL=pro",
		},
		"another agent that is given a base URL": {
			setup:  setup{env: []string{"OPENAI_API_KEY=" + key, "OPENAI_BASE_URL=https://llm.example/v1", "HTTPS_PROXY=http://proxy.example", "DOCS=https://docs.example/a"}},
			routes: "https://llm.example/v1 " + key, hosts: "docs.example", sees: "OPENAI_BASE_URL=http://gateway",
		},
	} {
		got, err := row.arrange(t, true)
		if hosts := strings.Trim(fmt.Sprint(got.Hosts), "[]"); err != nil || got.routes != row.routes || hosts != row.hosts {
			t.Errorf("%s: the routes are %q and the hosts %q (%v)", name, got.routes, hosts, err)
		}
		if strings.Contains(got.seen, "sk-planted") || !strings.Contains(got.seen, row.sees) {
			t.Errorf("%s: the agent sees %s", name, got.seen)
		}
	}
}

func TestAnAgentThatMustHoldItsKeyReachesItsProvider(t *testing.T) {
	env := []string{"ANTHROPIC_API_KEY=" + key}
	for preset, sandboxed := range map[string]bool{"": true, "claude": false} {
		got, err := setup{preset: preset, env: env}.arrange(t, sandboxed)
		if err != nil || !slices.Equal(got.Env, env) || fmt.Sprint(got.Hosts) != "[api.anthropic.com]" || len(got.Holds) != 1 {
			t.Errorf("%q gets %+v (%v)", preset, got.Access, err)
		}
	}
}

func TestWhatCannotBeArrangedIsNamedWithoutItsKey(t *testing.T) {
	for want, s := range map[string]setup{
		"config.toml has a syntax error":    {preset: "codex", files: map[string]string{"config.toml": "token = " + key}},
		"must start with https://":          {preset: "claude", env: []string{"ANTHROPIC_API_KEY=" + key, "ANTHROPIC_BASE_URL=llm.example"}},
		"set provider.rare.options.baseURL": {preset: "opencode", model: "rare/m", env: []string{"RARE_API_KEY=" + key}},
	} {
		if _, err := s.arrange(t, true); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
