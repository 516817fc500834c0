package coder

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// variable returns the value that the coder's own entries give name, or else the runner's.
func (s Spec) variable(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return os.Getenv(name)
}

// locate turns one of a preset's paths into a real one. "${NAME:~/folder}" stands
// for the variable's value, or else for that folder.
func (s Spec) locate(path string) string {
	return filepath.Clean(os.Expand(path, func(reference string) string {
		name, standard, _ := strings.Cut(reference, ":")
		if folder := s.variable(name); filepath.IsAbs(folder) {
			return folder
		}
		return filepath.Join("/", s.variable("HOME"), strings.TrimPrefix(standard, "~"))
	}))
}

func (s Spec) locateAll(paths []string) []string {
	var located []string
	for _, path := range paths {
		located = append(located, s.locate(path))
	}
	return located
}

// cloudAccess returns the variables and files of the clouds that the user has chosen
// as the agent's provider. To any other coder they would be credentials that it must not have.
func (s Spec) cloudAccess(p preset) (env, files []string) {
	configured := configuredVariables(s.locateAll(p.settings))
	value := func(name string) string { return cmp.Or(configured[name], s.variable(name)) }
	for _, c := range p.clouds {
		if !slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value(c.chosenBy))) {
			continue
		}
		env = slices.Concat(env, []string{c.chosenBy}, c.env)
		if c.modelKey != "" && value(c.modelKey) != "" {
			env = append(env, c.modelKey)
			continue
		}
		env = append(env, c.credentials...)
		if path := value(c.keyFile); filepath.IsAbs(path) {
			env = append(env, c.keyFile)
			files = append(files, path)
		}
	}
	return env, files
}

// configuredVariables returns those that an agent sets from the "env" of its settings.
func configuredVariables(paths []string) map[string]string {
	var settings struct{ Env map[string]string }
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		_ = json.Unmarshal(content, &settings) // Settings that are missing or no JSON set none.
	}
	return settings.Env
}
