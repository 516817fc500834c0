package work

import (
	"io/fs"
	"strings"
)

// globEscaper leaves only * special, since brackets are common in the names of routes.
var globEscaper = strings.NewReplacer(`[`, `\[`, `?`, `\?`, `\`, `\\`)

// Matches returns the paths in files that a path from an issue stands for.
func Matches(files fs.FS, declared string) []string {
	matches, _ := fs.Glob(files, globEscaper.Replace(declared)) // The escaped pattern is valid.
	return matches
}
