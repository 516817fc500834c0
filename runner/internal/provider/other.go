package provider

import (
	"maps"
	"regexp"
	"slices"

	"github.com/drover/drover/app/job"
)

// baseVariables are where the providers' own libraries look for another address,
// by the variable that holds the key.
var baseVariables = map[string]string{
	"ANTHROPIC_API_KEY": "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN": "ANTHROPIC_BASE_URL",
	"OPENAI_API_KEY": "OPENAI_BASE_URL", "GEMINI_API_KEY": "GOOGLE_GEMINI_BASE_URL",
}

var (
	credentialVariable = regexp.MustCompile(`(?i)(KEY|TOKEN|SECRET|PASSWORD)$`)
	configuredBase     = regexp.MustCompile(`(?i)base_?url["']?\s*[:=]\s*["']?(https?://[^\s"']+)`)
)

// other arranges an agent whose settings Drover does not know. Its key is kept away
// only if the user gives it a base URL, since nothing else shows that it reads one.
func (p *plan) other() {
	routes := map[string]*route{}
	for _, key := range slices.Sorted(maps.Keys(baseVariables)) {
		base := baseVariables[key]
		if p.env[key] == "" || p.env[base] == "" {
			continue
		}
		if routes[base] == nil {
			routes[base] = p.newRoute()
		}
		routes[base].hideVariables(key)
	}
	for _, base := range slices.Sorted(maps.Keys(routes)) {
		p.env[base] = routes[base].open(p.env[base])
	}
	for _, name := range slices.Sorted(maps.Keys(p.env)) {
		isOwn := p.own[name] != "" && p.own[name] == p.env[name]
		if isOwn {
			p.allowConfiguredBases(p.env[name])
		}
		address := standardAddress(name)
		if routes[baseVariables[name]] == nil && (address != "" || (isOwn && credentialVariable.MatchString(name))) {
			p.hold(name, address)
		}
	}
	for _, path := range p.Settings {
		if content := readSmall(path); content != "" {
			p.hold("any key in " + path)
			p.allowConfiguredBases(content)
		}
	}
	if p.Preset == "qwen" && len(peek(p.Login)) > 0 {
		p.hold(subscription, "portal.qwen.ai", dashScope)
		p.access.TokenHosts = []job.Host{"chat.qwen.ai"}
		p.access.Lends = func(string) bool { return true }
	}
}

// allowConfiguredBases allows each base URL in the text of an agent's settings.
func (p *plan) allowConfiguredBases(settings string) {
	for _, match := range configuredBase.FindAllStringSubmatch(settings, -1) {
		p.allow(match[1])
	}
}

const dashScope = "dashscope.aliyuncs.com"

// standardAddress returns where the key in a well-known variable is taken.
func standardAddress(variable string) string {
	switch {
	case variable == "DASHSCOPE_API_KEY":
		return dashScope
	case slices.Contains(claudeKeys, variable):
		return anthropicAPI
	}
	for _, l := range commonProviders {
		if slices.Contains(l.Env, variable) {
			return l.API
		}
	}
	return ""
}
