package workflow

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Secret is the name of a secret, in upper case, or one of the constants.
type Secret string

const (
	// AnySecret stands for all of them, where a workflow does not say which it takes.
	AnySecret Secret = "*"
	// IDToken is the OIDC token, which clouds and registries take in place of a secret.
	IDToken Secret = "id-token"
	// jobToken is given to every run, a fork's too.
	jobToken Secret = "GITHUB_TOKEN"
)

// file is what one workflow file says about secrets.
type file struct {
	// name is the file's own, and title the one that other workflows know it by.
	name, title string
	on          Triggers
	calls       []call
	secrets     []Secret
	// grantsIDToken is true when it gives a job the permission to ask for one.
	grantsIDToken  bool
	hasEnvironment bool
	unreadable     bool
}

// call is a job that runs a reusable workflow.
type call struct {
	uses     string
	inherits bool
}

func readFile(name, text string) *file {
	type jobNode struct {
		Uses                              string
		Secrets, Permissions, Environment yaml.Node
	}
	var root yaml.Node
	var parsed struct {
		Name        string
		On          Triggers
		Permissions yaml.Node
		Jobs        map[string]jobNode
	}
	if yaml.Unmarshal([]byte(text), &root) != nil || root.Decode(&parsed) != nil {
		return &file{name: name, unreadable: true}
	}
	f := &file{name: name, title: parsed.Name, on: parsed.On, secrets: secretsIn(&root)}
	if f.title == "" {
		f.title = Folder + name
	}
	for _, job := range parsed.Jobs {
		permissions := job.Permissions
		if permissions.IsZero() {
			permissions = parsed.Permissions
		}
		f.grantsIDToken = f.grantsIDToken || grantsIDToken(permissions)
		f.hasEnvironment = f.hasEnvironment || !job.Environment.IsZero()
		if job.Uses != "" {
			f.calls = append(f.calls, call{uses: job.Uses, inherits: isWord(job.Secrets, "inherit")})
		}
	}
	return f
}

func grantsIDToken(permissions yaml.Node) bool {
	var levels map[string]yaml.Node
	if permissions.Decode(&levels) != nil {
		return isWord(permissions, "write-all")
	}
	for scope, level := range levels {
		if strings.EqualFold(scope, string(IDToken)) && isWord(level, "write") {
			return true
		}
	}
	return false
}

func isWord(node yaml.Node, word string) bool {
	var text string
	return node.Decode(&text) == nil && strings.EqualFold(strings.TrimSpace(text), word)
}

var (
	// expression matches up to the closing braces that are outside a string.
	expression = regexp.MustCompile(`\$\{\{((?:'[^']*'?|[^'])*?)(?:\}\}|$)`)
	// token matches a string, a property, a secret by its name, or another word.
	token = regexp.MustCompile(`(?i)'[^']*'|\.\s*[\w-]+|secrets\s*(?:\.\s*([\w-]+)|\[\s*'([\w-]+)'\s*\])|[\w-]+`)
)

// secretsIn reads the expressions in all values. A YAML comment is no value.
func secretsIn(node *yaml.Node) (secrets []Secret) {
	for _, inner := range node.Content {
		secrets = append(secrets, secretsIn(inner)...)
	}
	for _, found := range expression.FindAllStringSubmatch(node.Value, -1) {
		for _, match := range token.FindAllStringSubmatch(found[1], -1) {
			switch name := match[1] + match[2]; {
			case name != "":
				secrets = append(secrets, Secret(strings.ToUpper(name)))
			case strings.EqualFold(match[0], "secrets"): // As in toJSON(secrets), or secrets[matrix.name].
				secrets = append(secrets, AnySecret)
			}
		}
	}
	return slices.DeleteFunc(secrets, func(secret Secret) bool { return secret == jobToken })
}
