package process

import (
	"os"
	"slices"
	"strings"
)

var allowed = []string{"PATH", "HOME", "LANG", "LANGUAGE", "TMPDIR", "TERM", "SHELL", "USER", "CI"}

// Environment returns the runner's variables that any child may see, and the
// named ones.
func Environment(names ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(allowed, name) && !strings.HasPrefix(name, "LC_") && !slices.Contains(names, name)
	})
}
