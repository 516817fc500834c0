package coder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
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
	var settings struct {
		// Env has numbers and switches too.
		Env      map[string]json.RawMessage
		Security struct{ Auth struct{ SelectedType string } }
	}
	readSettings(s.locateAll(p.settings), &settings)
	value := func(name string) string {
		return cmp.Or(strings.Trim(string(settings.Env[name]), `"`), s.variable(name))
	}
	for _, c := range p.clouds {
		isOn := slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value(c.chosenBy)))
		isSelected := c.authType != "" && c.authType == settings.Security.Auth.SelectedType
		if !isOn && !isSelected {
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

// readSettings fills in settings from each file in turn. One that is missing or no JSON sets nothing.
func readSettings[Settings any](paths []string, settings *Settings) {
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		standard, _ := hujson.Standardize(append(bytes.TrimPrefix(content, []byte("\uFEFF")), '\n'))
		_ = json.Unmarshal(standard, settings)
	}
}
