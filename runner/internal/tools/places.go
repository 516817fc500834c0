package tools

import (
	"os"
	"path/filepath"
	"strings"
)

// places are the folders in which tools look for their own.
type places struct{ home, config, data string }

func findPlaces() places {
	p := places{home: filepath.Clean(os.Getenv("HOME"))}
	p.config = p.named("XDG_CONFIG_HOME", p.home, ".config")
	p.data = p.named("XDG_DATA_HOME", p.home, ".local/share")
	return p
}

// named returns the path that a variable names, or else the tool's default.
func (p places) named(variable string, fallback ...string) string {
	for _, name := range []string{variable, strings.ToLower(variable)} {
		if path := p.expandHome(os.Getenv(name)); filepath.IsAbs(path) && !p.holdsHome(path) {
			return filepath.Clean(path)
		}
	}
	return filepath.Join(fallback...)
}

func (p places) expandHome(path string) string {
	if below, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(p.home, below)
	}
	return path
}

// holdsHome reports whether path is the home or a folder around it.
func (p places) holdsHome(path string) bool {
	relative, err := filepath.Rel(path, p.home)
	return err == nil && filepath.IsLocal(relative)
}

func (p places) cargo() string      { return p.named("CARGO_HOME", p.home, ".cargo") }
func (p places) gradle() string     { return p.named("GRADLE_USER_HOME", p.home, ".gradle") }
func (p places) nvm() string        { return p.named("NVM_DIR", p.home, ".nvm") }
func (p places) asdf() string       { return p.named("ASDF_DATA_DIR", p.home, ".asdf") }
func (p places) mise() string       { return p.named("MISE_DATA_DIR", p.data, "mise") }
func (p places) miseConfig() string { return p.named("MISE_CONFIG_DIR", p.config, "mise") }
