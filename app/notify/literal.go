package notify

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/drover/drover/app/markdown"
)

// Slack, Mattermost and Discord read one message in three dialects, and Slack's has
// no escape for emphasis. So a mark becomes a character that looks like it, and what
// would be a mention, an address or an emoji gets a break that cannot be seen.

const invisibleBreak = "\u200b"

var inert = map[rune]string{
	'&': "&amp;", '<': "&lt;", '>': "&gt;",
	'*': "∗", '_': "＿", '~': "∼", '`': "'", '|': "∣", '\\': "∖",
}

// literal gives someone's text on one line of at most so many characters, in a
// form that cannot ping, link or format.
func literal(text string, most int) string { return neutralise(text, most, false) }

// sentence is literal for Drover's own words, whose code spans stay.
func sentence(text string, most int) string { return neutralise(text, most, true) }

func neutralise(text string, most int, keepCode bool) string {
	// The spaces give each character two neighbours.
	runes := []rune(" " + strings.Join(strings.Fields(markdown.Line(text)), " ") + " ")
	var out strings.Builder
	length := 0
	for i := 1; i < len(runes)-1; i++ {
		piece := inertAt(runes[i-1], runes[i], runes[i+1])
		if keepCode && runes[i] == '`' && runes[i-1] != '`' {
			piece = "`"
		}
		length += width(piece)
		if length >= most {
			out.WriteString("…")
			break
		}
		out.WriteString(piece)
	}
	result := out.String()
	if strings.Count(result, "`")%2 == 1 {
		last := strings.LastIndex(result, "`")
		return result[:last] + inert['`'] + result[last+1:]
	}
	return result
}

func inertAt(before, r, after rune) string {
	switch {
	case r == '_' && isAlphanumeric(before) && isAlphanumeric(after):
		return "_" // No dialect emphasises from within a word.
	case inert[r] != "":
		return inert[r]
	case r == '@', r == ':' && after != ' ', r == ']' && after == '(', (r == '.' || r == '#') && unicode.IsLetter(after):
		return string(r) + invisibleBreak
	}
	return string(r)
}

// width counts characters as JavaScript does, which is the strictest way.
func width(text string) int { return len(utf16.Encode([]rune(text))) }

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// inertURL keeps an address, which may be a remote's word, inside its link.
var inertURL = strings.NewReplacer("&", "&amp;", "<", "%3C", ">", "%3E", "|", "%7C", "(", "%28", ")", "%29", " ", "%20", "@", "%40", "\n", "%0A")

// maxLinkURL leaves room in a message for what it has to say.
const maxLinkURL = 250

// link is only the label if there is no address to be had.
func link(address, label string) string {
	address = inertURL.Replace(address)
	if address == "" || len(address) > maxLinkURL {
		return label
	}
	return "<" + address + "|" + label + ">"
}
