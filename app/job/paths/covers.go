// Package paths says what the path of a file means: whether a pattern covers it, and whether it is a test.
package paths

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Covers reports whether a path is, matches, or lies below a path or pattern.
// Letter case is ignored, as some file systems do.
func Covers(pattern, path string) bool {
	pattern = strings.ToLower(strings.TrimSuffix(pattern, "/"))
	path = strings.ToLower(strings.TrimSuffix(path, "/"))
	return strings.HasPrefix(path+"/", pattern+"/") ||
		doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}
