package provider

import (
	"cmp"
	"maps"
	"net/url"
	"strings"

	"github.com/drover/drover/app/job"
)

const (
	openAIAPI = "https://api.openai.com/v1"
	chatGPT   = "chatgpt.com"
	// codexOverrides is a variable with settings that win over config.toml.
	codexOverrides = "CODEX_CONFIG"
)

var (
	openAITokenHosts = []job.Host{"auth.openai.com"}
	// codexLocalServers are the providers that Codex knows on this machine.
	codexLocalServers = map[string]string{"ollama": "http://localhost:11434/v1", "lmstudio": "http://localhost:1234/v1"}
)

func (p *plan) codex() {
	p.access.Quiet = []job.Host{chatGPT, "*.chatgpt.com", "*.openai.com"}
	overrides := nested(p.parse(codexOverrides, p.env[codexOverrides]))
	if p.MayAsk { // Otherwise it has its tool for questions only in plan mode.
		overrides.make("features")["default_mode_request_user_input"] = true
		overrides["suppress_unstable_features_warning"] = true
	}
	config := append(p.readAll(p.Settings), overrides)
	id := cmp.Or(p.env["MODEL_PROVIDER"], config.at("profiles", config.text("profile")).text("model_provider"), config.text("model_provider"), "openai")
	chosen := config.at("model_providers", id)
	switch {
	case id == "openai":
		p.codexOpenAI(config)
	case id == "amazon-bedrock":
		region := cmp.Or(chosen.at("aws").text("region"), p.env["AWS_REGION"], "us-east-1")
		p.bedrock(region)
		p.allow("bedrock-mantle." + region + ".api.aws")
	case chosen == nil:
		p.allow(codexLocalServers[id])
	default:
		p.codexProvider(config, chosen)
	}
	for _, other := range config.at("model_providers").keys() {
		if other != id {
			p.dropCodexKeys(config.at("model_providers", other))
		}
	}
	if len(overrides) > 0 {
		p.env[codexOverrides] = string(p.encode(codexOverrides, overrides))
	}
}

// nested turns keys such as "a.b" into tables.
func nested(flat table) table {
	t := table{}
	for key, value := range flat {
		path := strings.Split(key, ".")
		if inner := flat.at(key); inner != nil {
			maps.Copy(t.make(path...), inner)
		} else {
			t.make(path[:len(path)-1]...)[path[len(path)-1]] = value
		}
	}
	return t
}

func (p *plan) codexOpenAI(config layers) {
	r := p.newRoute()
	base := config.text("openai_base_url")
	if p.codexLogin(config, r) {
		p.allow(base)
		return
	}
	config.remove("openai_base_url")
	config[0]["openai_base_url"] = r.open(cmp.Or(base, openAIAPI))
}

// codexLogin gives Codex its ChatGPT login and reports so, or else a login with a placeholder.
func (p *plan) codexLogin(config layers, r *route) (subscribed bool) {
	login := peek(p.Login)
	saved := login.text("OPENAI_API_KEY")
	p.forget(saved)
	key := cmp.Or(saved, p.take("CODEX_API_KEY", "OPENAI_API_KEY"))
	mode := login.text("auth_mode")
	if mode != "apikey" && (mode != "" || (saved == "" && login.at("tokens") != nil)) {
		p.hold(subscription, chatGPT, config.text("chatgpt_base_url"))
		p.access.TokenHosts = openAITokenHosts
		p.access.Lends = func(entry string) bool { return entry != "OPENAI_API_KEY" }
		return true
	}
	if key != "" {
		p.replace(p.Login, table{"auth_mode": "apikey", "OPENAI_API_KEY": r.hide(key)})
		config.remove("cli_auth_credentials_store") // The standard store is that file.
	}
	return false
}

// codexProvider arranges an entry of model_providers.
func (p *plan) codexProvider(config, provider layers) {
	r := p.newRoute()
	entry := provider.merged()
	first := provider[0]
	base := entry.text("base_url")
	token := entry.text("experimental_bearer_token")
	helper := provider.at("auth").merged()
	switch {
	case entry.text("env_key") != "":
		r.hideVariables(entry.text("env_key"))
	case token == "" && len(helper) == 0 && entry["requires_openai_auth"] == true:
		if p.codexLogin(config, r) {
			p.allow(base)
			return
		}
	}
	headers := provider.at("http_headers")
	for _, name := range headers.keys() {
		r.header.Set(name, headers.text(name))
	}
	headers = provider.at("env_http_headers")
	for _, name := range headers.keys() {
		if value := p.variableAsSet(headers.text(name)); value != "" {
			r.header.Set(name, value)
		}
	}
	query := url.Values{}
	for _, name := range provider.at("query_params").keys() {
		query.Set(name, provider.at("query_params").text(name))
	}
	p.dropCodexCredentials(provider)
	if token != "" {
		first["experimental_bearer_token"] = r.hide(token)
	}
	if command := helper.text("command"); command != "" {
		hidden := r.hideHelper(append([]string{command}, helper.texts("args")...)...)
		first["auth"] = table{"command": "echo", "args": []string{hidden}}
	}
	provider.remove("base_url")
	first["base_url"] = r.open(strings.TrimSuffix(cmp.Or(base, openAIAPI)+"?"+query.Encode(), "?"))
}

// dropCodexKeys empties a provider that is not in use.
func (p *plan) dropCodexKeys(provider layers) {
	p.takeUnlessHidden(provider.text("env_key"))
	p.dropCodexCredentials(provider)
}

func (p *plan) dropCodexCredentials(provider layers) {
	for _, name := range provider.at("env_http_headers").keys() {
		p.takeUnlessHidden(provider.at("env_http_headers").text(name))
	}
	p.forget(provider.text("experimental_bearer_token"))
	provider.remove("experimental_bearer_token", "auth", "http_headers", "env_http_headers", "query_params")
}
