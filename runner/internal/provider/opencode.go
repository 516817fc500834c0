package provider

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// These variables hold settings that win over the files, and logins that replace the file.
const (
	openCodeOverrides = "OPENCODE_CONFIG_CONTENT"
	openCodeLogins    = "OPENCODE_AUTH_CONTENT"
)

// openCodeSetup is what the user has told OpenCode.
type openCodeSetup struct {
	*plan
	config layers
	// overrides is the last layer, which also wins over a repository's opencode.json.
	overrides table
	logins    table
	catalogue catalogue
	// lent are the providers whose logins the agent holds.
	lent []string
}

func (p *plan) openCode() {
	p.access.Quiet = []job.Host{"opencode.ai", "*.opencode.ai"}
	p.allow("models.opencode.ai") // Its catalogue knows the models that are newer than the program.
	paths := p.Settings
	if path := p.env["OPENCODE_CONFIG"]; filepath.IsAbs(path) {
		paths = append(slices.Clone(paths), path)
	}
	o := &openCodeSetup{plan: p, logins: peek(p.Login), catalogue: readCatalogue(p.Catalogue)}
	o.overrides = p.parse(openCodeOverrides, p.env[openCodeOverrides])
	o.config = append(p.readAll(paths), o.overrides)
	inVariable := p.env[openCodeLogins] != ""
	if inVariable {
		o.logins = p.parse(openCodeLogins, p.env[openCodeLogins])
	}

	for _, id := range o.knownProviders() {
		// Without a model, OpenCode chooses among all providers that are set up.
		if o.modelsOf(id) != nil || (o.mainModel() == "" && o.isSetUp(id)) {
			o.arrange(id)
		} else {
			o.takeCredentials(id)
		}
	}
	p.env[openCodeOverrides] = string(p.encode(openCodeOverrides, o.overrides))
	lends := func(id string) bool { return slices.Contains(o.lent, id) }
	if inVariable {
		layers{o.logins}.remove(slices.DeleteFunc(layers{o.logins}.keys(), lends)...)
		p.env[openCodeLogins] = string(p.encode(openCodeLogins, o.logins))
	} else if o.lent != nil {
		p.access.Lends = lends
	}
}

func (o *openCodeSetup) mainModel() string { return o.expand(cmp.Or(o.Model, o.config.text("model"))) }

// chosenModels returns all that the user names, as provider/model.
func (o *openCodeSetup) chosenModels() []string {
	models := []string{o.mainModel(), o.expand(o.config.text("small_model"))}
	for _, name := range o.config.at("agent").keys() {
		models = append(models, o.expand(o.config.at("agent", name).text("model")))
	}
	return models
}

// modelsOf returns the chosen models of one provider.
func (o *openCodeSetup) modelsOf(id string) []string {
	var models []string
	for _, chosen := range o.chosenModels() {
		if model, found := strings.CutPrefix(chosen, id+"/"); found {
			models = append(models, model)
		}
	}
	return models
}

func (o *openCodeSetup) knownProviders() []string {
	ids := slices.Concat(o.config.at("provider").keys(), layers{o.logins}.keys(), o.catalogue.ids())
	for _, chosen := range o.chosenModels() {
		if id, _, found := strings.Cut(chosen, "/"); found {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (o *openCodeSetup) isSetUp(id string) bool {
	return o.config.at("provider", id) != nil || o.logins.at(id) != nil || o.keyOf(id) != ""
}

func (o *openCodeSetup) variablesOf(id string) []string {
	if names := o.config.at("provider", id).merged().texts("env"); names != nil {
		return names
	}
	return o.catalogue.keyVariables(id)
}

func (o *openCodeSetup) keyOf(id string) string {
	keys := []string{o.expand(o.config.at("provider", id, "options").text("apiKey")), o.logins.at(id).text("key")}
	for _, name := range o.variablesOf(id) {
		keys = append(keys, o.variableAsSet(name))
	}
	return strings.TrimSpace(cmp.Or(keys...))
}

// takeCredentials removes a provider's key and headers from all that the agent sees.
func (o *openCodeSetup) takeCredentials(id string) {
	options := o.config.at("provider", id, "options")
	if o.config.at("provider", id) != nil || o.logins.at(id) != nil {
		o.forget(o.keyOf(id))
	}
	values := []string{options.text("apiKey")}
	for _, name := range options.at("headers").keys() {
		values = append(values, options.at("headers").text(name))
	}
	for _, match := range openCodeReference.FindAllStringSubmatch(strings.Join(values, " "), -1) {
		if match[1] == "env" {
			o.take(match[2])
		}
	}
	options.remove("apiKey", "headers")
	// A grant is for the repository's commands, even if a provider has a variable of its name.
	for _, name := range o.variablesOf(id) {
		if o.own[name] != "" && strings.HasSuffix(name, "_API_KEY") {
			o.take(name)
		}
	}
}

var openCodeReference = regexp.MustCompile(`\{(env|file):([^}]+)\}|\$\{(\w+)\}`)

// expand fills in the variables and files that a setting refers to.
func (o *openCodeSetup) expand(text string) string {
	return openCodeReference.ReplaceAllStringFunc(text, func(reference string) string {
		match := openCodeReference.FindStringSubmatch(reference)
		switch kind, name := match[1], match[2]; {
		case kind == "":
			return cmp.Or(o.variableAsSet(match[3]), reference)
		case kind == "env":
			return o.variableAsSet(name)
		case strings.HasPrefix(name, "~/"):
			return strings.TrimSpace(readSmall(filepath.Join(os.Getenv("HOME"), name[1:])))
		case filepath.IsAbs(name):
			return strings.TrimSpace(readSmall(name))
		default:
			return strings.TrimSpace(readSmall(filepath.Join(filepath.Dir(o.Settings[0]), name)))
		}
	})
}
