package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// arrange gives OpenCode its way to one provider.
func (o *openCodeSetup) arrange(id string) {
	options := o.config.at("provider", id, "options")
	given := o.expand(cmp.Or(options.text("baseURL"), o.config.at("provider", id).text("api")))
	if o.holds(id, given) {
		return
	}
	r := o.newRoute()
	for _, name := range options.at("headers").keys() {
		r.header.Set(name, o.expand(options.at("headers").text(name)))
	}
	key := o.keyOf(id)
	o.forget(key)
	o.takeCredentials(id)
	if given == "" && o.catalogue[id].API == "" && key != "" {
		o.lookUp(id)
	}
	base := o.clientsBase(id, cmp.Or(given, o.catalogue[id].API))
	if !isWebAddress(base) || strings.Contains(base, "${") {
		if key != "" && o.modelsOf(id) != nil {
			o.fail("the address of its provider %s is not known: set provider.%[1]s.options.baseURL in OpenCode's settings", id)
		}
		return
	}
	shown := o.overrides.make("provider", id, "options")
	if key != "" {
		shown["apiKey"] = r.hide(key)
	}
	if options.text("baseURL") != "" || o.modelsOf(id) == nil || !o.hasSeveralAddresses(id) {
		options.remove("baseURL")
		shown["baseURL"] = r.open(base)
		return
	}
	// A base URL would hold for all of the provider's models, so each gets its own.
	for _, model := range o.modelsOf(id) {
		own := cmp.Or(o.config.at("provider", id, "models", model, "provider").text("api"), given, o.catalogue[id].Models[model].Provider.API, base)
		o.overrides.make("provider", id, "models", model, "provider")["api"] = r.open(o.clientsBase(id, own))
	}
	if o.config.text("small_model") == "" {
		o.overrides["small_model"] = o.mainModel() // Left alone, OpenCode would pick one that has no route.
	}
}

func (o *openCodeSetup) hasSeveralAddresses(id string) bool {
	hasOwn := func(model string) bool {
		return o.config.at("provider", id, "models", model, "provider").text("api") != ""
	}
	return o.catalogue[id].hasSeveralAddresses() || slices.ContainsFunc(o.modelsOf(id), hasOwn)
}

// lookUp asks OpenCode for a provider's addresses, since it has a catalogue built in.
func (o *openCodeSetup) lookUp(id string) {
	config := fmt.Sprintf(`%s={"provider": {%q: {"options": {"apiKey": %q}}}}`, openCodeOverrides, id, placeholder)
	o.catalogue[id] = parseListing(o.Ask([]string{config, "OPENCODE_DISABLE_MODELS_FETCH=1"}, "models", id, "--verbose"))
}

// clientsBase completes an address as the provider's client would.
func (o *openCodeSetup) clientsBase(id, address string) string {
	options := o.config.at("provider", id, "options")
	if resource := cmp.Or(o.expand(options.text("resourceName")), o.logins.at(id, "metadata").text("resourceName")); resource != "" {
		address = strings.ReplaceAll(address, "${AZURE_RESOURCE_NAME}", resource)
	}
	if account := o.logins.at(id, "metadata").text("accountId"); account != "" {
		address = strings.ReplaceAll(address, "${CLOUDFLARE_ACCOUNT_ID}", account)
	}
	address = strings.TrimSuffix(o.expand(address), "/")
	// Azure's client adds the version only where it sees Azure's own host.
	if strings.HasSuffix(address, ".openai.azure.com/openai") && options.merged()["useDeploymentBasedUrls"] != true {
		return address + "/v1"
	}
	return address
}

// holds reports whether the provider is one whose credentials the agent needs itself.
func (o *openCodeSetup) holds(id, given string) bool {
	options := o.config.at("provider", id, "options")
	login := o.logins.at(id)
	switch {
	case id == "amazon-bedrock":
		o.bedrock(cmp.Or(options.text("region"), o.env["AWS_REGION"]))
		o.allow(options.text("endpoint"))
	case strings.HasPrefix(id, "google-vertex"):
		o.vertex(cmp.Or(options.text("location"), o.env["GOOGLE_VERTEX_LOCATION"], o.env["GOOGLE_CLOUD_LOCATION"], o.env["VERTEX_LOCATION"]))
	case slices.Contains(exchangesItsKey, id):
		o.hold("its credentials for " + id)
	case login.text("type") != "oauth":
		return false
	case id == "openai":
		o.hold(subscription, chatGPT)
		o.access.TokenHosts = openAITokenHosts
	case login.text("enterpriseUrl") != "":
		o.hold(subscription, "copilot-api."+strings.Trim(strings.TrimPrefix(login.text("enterpriseUrl"), "https://"), "/"))
	default:
		o.hold(subscription, o.catalogue[id].API)
	}
	o.allow(given)
	if login.text("type") == "oauth" {
		o.takeCredentials(id)
	}
	if login != nil {
		o.lent = append(o.lent, id)
	}
	return true
}
