package provider

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// catalogue is OpenCode's list of providers, by id.
type catalogue map[string]listing

type listing struct {
	API string
	// Env are the variables that it reads, of which not all are keys.
	Env    []string
	Models map[string]listedModel
}

// listedModel has an address if that is not its provider's.
type listedModel struct{ Provider struct{ API string } }

// commonProviders has those whose address is in their client and not in OpenCode's
// catalogue, and the best known of the others.
var commonProviders = catalogue{
	"anthropic":      {API: anthropicAPI + "/v1", Env: []string{"ANTHROPIC_API_KEY"}},
	"azure":          {API: "https://${AZURE_RESOURCE_NAME}.openai.azure.com/openai", Env: []string{"AZURE_API_KEY"}},
	"cerebras":       {API: "https://api.cerebras.ai/v1", Env: []string{"CEREBRAS_API_KEY"}},
	"cohere":         {API: "https://api.cohere.com/v2", Env: []string{"COHERE_API_KEY"}},
	"deepinfra":      {API: "https://api.deepinfra.com/v1", Env: []string{"DEEPINFRA_API_KEY"}},
	"deepseek":       {API: "https://api.deepseek.com", Env: []string{"DEEPSEEK_API_KEY"}},
	"github-copilot": {API: "https://api.githubcopilot.com"},
	"google":         {API: geminiAPI + "/v1beta", Env: []string{"GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	"groq":           {API: "https://api.groq.com/openai/v1", Env: []string{"GROQ_API_KEY"}},
	"mistral":        {API: "https://api.mistral.ai/v1", Env: []string{"MISTRAL_API_KEY"}},
	"openai":         {API: openAIAPI, Env: []string{"OPENAI_API_KEY"}},
	"openrouter":     {API: "https://openrouter.ai/api/v1", Env: []string{"OPENROUTER_API_KEY"}},
	"perplexity":     {API: "https://api.perplexity.ai", Env: []string{"PERPLEXITY_API_KEY"}},
	"togetherai":     {API: "https://api.together.xyz/v1", Env: []string{"TOGETHER_API_KEY"}},
	"venice":         {API: "https://api.venice.ai/api/v1", Env: []string{"VENICE_API_KEY"}},
	"vercel":         {API: "https://ai-gateway.vercel.sh/v3/ai", Env: []string{"AI_GATEWAY_API_KEY"}},
	"xai":            {API: "https://api.x.ai/v1", Env: []string{"XAI_API_KEY"}},
}

var (
	// exchangesItsKey are the providers that trade a key for a token, or send it in a request's body.
	exchangesItsKey = []string{"cloudflare-ai-gateway", "gitlab", "sap-ai-core", "watsonx"}
	keyName         = regexp.MustCompile(`(KEY|TOKEN|PAT)$`)
)

// readCatalogue reads the copy that OpenCode keeps, if it has fetched one yet.
func readCatalogue(path string) catalogue {
	c := catalogue{}
	content, _ := os.ReadFile(path)
	_ = json.Unmarshal(content, &c) // Without it, the common providers are all that is known.
	for id, common := range commonProviders {
		common.API = cmp.Or(c[id].API, common.API)
		common.Models = c[id].Models
		c[id] = common
	}
	return c
}

// parseListing reads what `opencode models ID --verbose` prints: for each model, a
// line with its name, and then an object.
func parseListing(output string) listing {
	l := listing{Models: map[string]listedModel{}}
	for _, object := range strings.Split(output, "\n{\n")[1:] {
		var printed struct {
			ID  string
			API struct{ URL string }
		}
		_ = json.NewDecoder(strings.NewReader("{" + object)).Decode(&printed) // A model that is cut short has no address.
		l.API = cmp.Or(l.API, printed.API.URL)
		var model listedModel
		if printed.API.URL != l.API {
			model.Provider.API = printed.API.URL
		}
		l.Models[printed.ID] = model
	}
	return l
}

func (c catalogue) ids() []string { return slices.Collect(maps.Keys(c)) }

// keyVariables returns those of a provider, or the name that is usual for its id.
func (c catalogue) keyVariables(id string) []string {
	if c[id].Env == nil {
		vendor, _, _ := strings.Cut(id, "-")
		return []string{strings.ToUpper(vendor) + "_API_KEY"}
	}
	return slices.DeleteFunc(slices.Clone(c[id].Env), func(name string) bool { return !keyName.MatchString(name) })
}

// hasSeveralAddresses reports whether some of the provider's models are elsewhere.
func (l listing) hasSeveralAddresses() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.Models)), func(m listedModel) bool { return m.Provider.API != "" })
}

// keyVariables returns the names that are well known to hold a model's key.
func keyVariables() []string {
	names := append([]string{"CODEX_API_KEY", "DASHSCOPE_API_KEY", "OPENCODE_API_KEY"}, claudeKeys...)
	for _, l := range commonProviders {
		names = append(names, l.Env...)
	}
	return names
}
