package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

const anthropicAPI = "https://api.anthropic.com"

var claudeKeys = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}

var claudeProviderVariable = regexp.MustCompile(`(?i)^(ANTHROPIC_|CLAUDE_CODE_(USE|OAUTH)_|AWS_|CLOUD_ML_|NODE_EXTRA_CA_CERTS$)|_PROXY$`)

func (p *plan) claude() {
	p.access.Quiet = []job.Host{"*.anthropic.com", "claude.ai", "*.claude.ai", "*.claude.com", "*.datadoghq.com"}
	settings := p.readAll(p.Settings)
	p.adoptClaudeVariables(settings.at("env"))
	account := peek(p.Account)
	consoleKey := account.text("primaryApiKey")
	p.forget(consoleKey)
	// The rest of this file has keys, and the user's history in every repository.
	shown := table{}
	if profile := account.at("oauthAccount"); profile != nil {
		shown["oauthAccount"] = profile
	}
	p.replace(p.Account, shown)
	if p.claudeCloud() {
		p.take(claudeKeys...)
		settings.remove("apiKeyHelper")
		return
	}

	r := p.newRoute()
	helper := settings.text("apiKeyHelper")
	if helper != "" {
		settings.remove("apiKeyHelper")
		settings[0]["apiKeyHelper"] = "echo " + r.hideHelper("/bin/sh", "-c", helper)
	}
	r.hideVariables(claudeKeys...)
	base := cmp.Or(p.env["ANTHROPIC_BASE_URL"], anthropicAPI)
	if len(r.keys) == 0 && peek(p.Login).at("claudeAiOauth") != nil {
		p.hold(subscription, base, anthropicAPI)
		p.access.TokenHosts = []job.Host{"platform.claude.com"}
		// The logins to the user's MCP servers are in the same file.
		p.access.Lends = func(entry string) bool { return entry != "mcpOAuth" }
		return
	}
	if len(r.keys) == 0 && consoleKey != "" {
		shown["primaryApiKey"] = r.hide(consoleKey)
	}
	r.addHeaders(strings.Split(p.take("ANTHROPIC_CUSTOM_HEADERS"), "\n"))
	p.env["ANTHROPIC_BASE_URL"] = r.open(base)
}

// adoptClaudeVariables moves what concerns the provider from the settings, which
// would win, to the environment.
func (p *plan) adoptClaudeVariables(configured layers) {
	moved := slices.Concat(claudeKeys, []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"})
	for _, name := range configured.keys() {
		if claudeProviderVariable.MatchString(name) {
			p.adopt(name, fmt.Sprint(configured.merged()[name]))
		}
		if slices.Contains(moved, name) || isProxyVariable(name) {
			configured.remove(name)
		}
	}
}

// claudeCloud reports whether the user has chosen a cloud as the provider.
func (p *plan) claudeCloud() bool {
	switch {
	case p.env.isOn("CLAUDE_CODE_USE_BEDROCK"):
		p.bedrock(cmp.Or(p.env["AWS_REGION"], p.env["AWS_DEFAULT_REGION"]))
	case p.env.isOn("CLAUDE_CODE_USE_VERTEX"):
		p.vertex(cmp.Or(p.env["CLOUD_ML_REGION"], "us-east5"))
	case p.env.isOn("CLAUDE_CODE_USE_FOUNDRY"):
		p.hold("its credentials for Foundry", p.env["ANTHROPIC_FOUNDRY_RESOURCE"]+".services.ai.azure.com")
	default:
		return false
	}
	return true
}
