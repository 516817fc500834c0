package spec

import (
	"regexp"
	"strings"
)

var (
	detailsTag = regexp.MustCompile(`(?i)</?details\b[^<>]*>`)
	summaryTag = regexp.MustCompile(`(?is)^[\s>]*<summary\b[^<>]*>(.{0,300}?)</summary>`)
)

// WithoutFolded is Visible without the collapsed sections, except those whose
// summary matches keep. It also reports whether it has kept one.
func WithoutFolded(text string, keep *regexp.Regexp) (rest string, kept bool) {
	shown, err := show(text)
	if err != nil {
		return leftOut(err), false
	}
	var out strings.Builder
	var depth, copied, opened int
	var wanted bool
	for _, at := range detailsTag.FindAllStringIndex(shown.text, -1) {
		closes := shown.text[at[0]+1] == '/'
		switch {
		case shown.code[at[0]], closes && depth == 0:
		case closes:
			depth--
			if depth == 0 && !wanted {
				out.WriteString(shown.text[copied:opened])
				copied = at[1]
			}
		default:
			if depth == 0 {
				opened = at[0]
				summary := summaryTag.FindStringSubmatch(shown.text[at[1]:])
				wanted = summary != nil && keep.MatchString(summary[1])
				kept = kept || wanted
			}
			depth++
		}
	}
	return out.String() + shown.text[copied:], kept
}
