package board

import (
	"fmt"
	"slices"
	"strings"
)

const maxNamed = 4

// quoted lists names as code, in an order that does not change from pass to pass.
func quoted(names []string) string {
	var spans []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		spans = append(spans, "`"+strings.ReplaceAll(name, "`", "'")+"`")
	}
	return enumerate(spans)
}

func enumerate(items []string) string {
	if len(items) > maxNamed {
		items = append(slices.Clone(items[:maxNamed-1]), fmt.Sprintf("%d more", len(items)-maxNamed+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// counted gives "1 run" or "2 runs".
func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
