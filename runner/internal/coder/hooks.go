package coder

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	shellWord  = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s;|&<>()"'])+`)
	scriptName = regexp.MustCompile(`\.(sh|bash|zsh|py|[cm]?js|ts|rb|pl|jq)$`)
)

// configuredCommands are those in an agent's settings.
type configuredCommands struct {
	APIKeyHelper string
	Hooks        map[string][]struct{ Hooks []struct{ Command string } }
}

func (c Coder) configuredCommands() configuredCommands {
	var commands configuredCommands
	readSettings(c.locateAll(c.preset.settings), &commands)
	return commands
}

// hookFiles returns what the hooks in the agent's settings need. Without its
// script a hook fails, and the agent then refuses every tool call that it guards.
// Of the files that a hook names only scripts are let in, since others may be credentials.
func (c Coder) hookFiles() []string {
	files := c.locateAll(c.preset.hookFolders)
	for _, groups := range c.configuredCommands().Hooks {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				files = append(files, scripts(c.namedFiles(hook.Command))...)
			}
		}
	}
	return files
}

// keyHelperFiles returns what the command that prints the agent's key names.
func (c Coder) keyHelperFiles() []string { return c.namedFiles(c.configuredCommands().APIKeyHelper) }

// namedFiles returns the files that a shell command names by their full paths.
func (c Coder) namedFiles(command string) []string {
	var files []string
	for _, word := range shellWord.FindAllString(command, -1) {
		if below, found := strings.CutPrefix(word, "~/"); found {
			word = "$HOME/" + below
		}
		path := os.Expand(strings.NewReplacer(`"`, "", "'", "").Replace(word), c.variable)
		info, err := os.Stat(path)
		if filepath.IsAbs(path) && err == nil && info.Mode().IsRegular() {
			files = append(files, filepath.Clean(path))
		}
	}
	return files
}

func scripts(files []string) []string {
	var found []string
	for _, path := range files {
		info, err := os.Stat(path)
		if err == nil && (info.Mode()&0o111 != 0 || scriptName.MatchString(path)) {
			found = append(found, path)
		}
	}
	return found
}
