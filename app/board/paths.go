package board

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// fixedPart is a path without its wildcards: for a pattern, the folder that
// holds all its matches.
func fixedPart(path string) string {
	if at := strings.IndexAny(path, "*?{"); at >= 0 {
		path = path[:strings.LastIndex(path[:at], "/")+1]
	}
	return strings.TrimSuffix(path, "/")
}

// covers reports whether a path is, matches, or lies below a path or pattern.
// Letter case is ignored, as some file systems do.
func covers(pattern, path string) bool {
	pattern, path = strings.ToLower(strings.TrimSuffix(pattern, "/")), strings.ToLower(strings.TrimSuffix(path, "/"))
	return strings.HasPrefix(path+"/", pattern+"/") ||
		doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

// overlap finds a path of ours that shares a file with one of theirs.
func overlap(ours, theirs []string) (path string, found bool) {
	for _, path := range ours {
		if slices.ContainsFunc(theirs, func(other string) bool { return covers(other, path) || covers(path, other) }) {
			return path, true
		}
	}
	return "", false
}
