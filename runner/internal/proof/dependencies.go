package proof

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// dependencyReaders list the packages that a manifest names, by a pattern for the manifest's name.
var dependencyReaders = map[string]func(text string) []string{
	"package.json":       jsonDependencies,
	"composer.json":      jsonDependencies,
	"Cargo.toml":         tomlDependencies,
	"pyproject.toml":     tomlDependencies,
	"go.mod":             captures(`(?m)^(?:require)?\s+(\S+) v\S+\s*$`),
	"*requirements*.txt": captures(`(?m)^([A-Za-z][\w.-]*)`),
	"Gemfile":            captures(`(?m)^\s*gem\s+['"]([^'"]+)`),
	"*.gemspec":          captures(`add_\w*dependency[\s(]+['"]([^'"]+)`),
	"pom.xml":            captures(`<dependency>(?s:.*?)<artifactId>([^<]+)`),
	"build.gradle*":      captures(`(?m)^\s*\w*(?:mplementation|[aA]pi|Only)[\s(]+['"]([^:'"]+:[^:'"]+)`),
	"*.[cf]sproj":        captures(`<PackageReference\s+Include="([^"]+)`),
	"mix.exs":            captures(`\{:(\w+),\s*(?:"|git)`),
	"Package.swift":      captures(`\.package\(\s*url:\s*"([^"]+)`),
}

// newDependencies leaves out another version of a package that was there.
func newDependencies(e edit) []string {
	for pattern, read := range dependencyReaders {
		if matched, _ := path.Match(pattern, path.Base(e.New.Path)); !matched { // The patterns are this package's own.
			continue
		}
		var names []string
		for _, added := range linesBeyond(uniqueLines(read(e.New.Text)), uniqueLines(read(e.Old.Text))) {
			names = append(names, added.text)
		}
		return names[:min(len(names), maxOfAKind)]
	}
	return nil
}

func uniqueLines(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "\n")
}

func captures(pattern string) func(string) []string {
	compiled := regexp.MustCompile(pattern)
	return func(text string) []string {
		var names []string
		for _, match := range compiled.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return names
	}
}

func jsonDependencies(text string) []string {
	var manifest map[string]any
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &manifest) // What cannot be read names none.
	return dependenciesIn(manifest)
}

func tomlDependencies(text string) []string {
	var manifest map[string]any
	_ = toml.Unmarshal([]byte(text), &manifest) // What cannot be read names none.
	return dependenciesIn(manifest)
}

var (
	dependencyKey = regexp.MustCompile(`(?i)dependencies$|^require(s|-dev)?$|^dependency-groups$`)
	requirement   = regexp.MustCompile(`^[\w.-]+`)
)

// dependenciesIn searches a decoded manifest at any depth.
func dependenciesIn(table map[string]any) []string {
	var names []string
	for key, value := range table {
		if dependencyKey.MatchString(key) {
			names = append(names, packagesIn(value)...)
		} else if inner, isTable := value.(map[string]any); isTable {
			names = append(names, dependenciesIn(inner)...)
		}
	}
	return names
}

// packagesIn reads a list of requirements, a table of packages, or a table of such lists.
func packagesIn(value any) []string {
	var names []string
	switch value := value.(type) {
	case []any:
		for _, entry := range value {
			text, _ := entry.(string)
			names = append(names, requirement.FindString(text))
		}
	case map[string]any:
		for key, entry := range value {
			if group, isList := entry.([]any); isList {
				names = append(names, packagesIn(group)...)
			} else {
				names = append(names, key)
			}
		}
	}
	return names
}
