package pull

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// hunks are the lines that a diff shows of each file's new version.
type hunks map[string][]hunk

type hunk struct{ first, count int }

var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// hunksOf reads git's unified diff.
func hunksOf(diff string) hunks {
	shown := hunks{}
	var path string
	var inHeader bool // Within a hunk, an added line can look like the name of a file.
	for line := range strings.Lines(diff) {
		name, isName := strings.CutPrefix(line, "+++ ")
		switch found := hunkHeader.FindStringSubmatch(line); {
		case strings.HasPrefix(line, "diff --git "):
			inHeader = true
		case inHeader && isName:
			path = pathOf(name)
		case found != nil:
			inHeader = false
			first, _ := strconv.Atoi(found[1])
			count, _ := strconv.Atoi(cmp.Or(found[2], "1"))
			shown[path] = append(shown[path], hunk{first, count})
		}
	}
	return shown
}

// pathOf undoes what git does to a name: a tab after one with a space, and quotes around an unusual one.
func pathOf(name string) string {
	name = strings.TrimRight(name, "\t\n")
	if plain, err := strconv.Unquote(name); err == nil {
		name = plain
	}
	return strings.TrimPrefix(name, "b/")
}

func (h hunks) have(path string, line int) bool {
	return slices.ContainsFunc(h[path], func(k hunk) bool { return k.first <= line && line < k.first+k.count })
}
