package board

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/job/paths"
)

// fixedPart is a path without its wildcards: for a pattern, the folder that
// holds all its matches.
func fixedPart(path string) string {
	if at := strings.IndexAny(path, "*?{"); at >= 0 {
		path = path[:strings.LastIndex(path[:at], "/")+1]
	}
	return strings.TrimSuffix(path, "/")
}

// An issue's paths are compared under the repository's lock, so these bound the work.
const (
	// maxCompared is how many of an issue's files are compared with those of other builds. The rest hold no build back.
	//
	//drover:limit issues
	maxCompared = 100
	// maxAlternatives is the most alternatives in a pattern, such as `{a,b}`, that is compared with other builds' files.
	//
	//drover:limit issues
	maxAlternatives = 8
	// maxPathBytes is the longest path that is compared with other builds' files.
	//
	//drover:limit issues bytes
	maxPathBytes = 300
)

// worthComparing leaves out what is past the bounds. An overlap that is missed costs only a merge of the base.
func worthComparing(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files[:min(len(files), maxCompared)]), func(path string) bool {
		return len(path) > maxPathBytes || strings.Count(path, ",") >= maxAlternatives
	})
}

// overlap finds a path of ours that shares a file with one of theirs.
func overlap(ours, theirs []string) (path string, found bool) {
	for _, path := range ours {
		if slices.ContainsFunc(theirs, func(other string) bool { return paths.Covers(other, path) || paths.Covers(path, other) }) {
			return path, true
		}
	}
	return "", false
}
