package job

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxRefused is how many refused hosts a card is told of.
const MaxRefused = 5

// RefusalNotes tell of the refused hosts that the policy's list does not yet
// allow, with the line that would. There is one note or none.
func RefusalNotes(refused, allowed []Host) []string {
	var named, quoted []string
	for _, host := range refused {
		if !slices.ContainsFunc(allowed, func(pattern Host) bool { return pattern.Covers(host) }) {
			named = append(named, "`"+string(host)+"`")
			quoted = append(quoted, strconv.Quote(string(host)))
		}
	}
	if named == nil {
		return nil
	}
	remedy := fmt.Sprintf("put `network: {allow: [%s]}` in", strings.Join(quoted, ", "))
	if len(allowed) > 0 { // A second line would replace the list.
		remedy = fmt.Sprintf("add `%s` to `network.allow` in", strings.Join(quoted, ", "))
	}
	return []string{fmt.Sprintf("The sandbox refused %s. If the work needs that, %s `.github/drover.yml`.", strings.Join(named, ", "), remedy)}
}
