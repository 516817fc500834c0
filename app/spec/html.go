package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/markdown"
)

var (
	// htmlToken matches a comment, a declaration or a tag as a browser would. Its
	// groups are a comment's end, a declaration's end, and a tag's name,
	// attributes and end. An end is empty when the text runs out first.
	htmlToken = regexp.MustCompile(`(?s)<!(?:---?>|--.*?(-->|$))|<(?:[!?]|/[^a-zA-Z])[^>]*(>|$)|` +
		`</?([a-zA-Z][^\s/>]*)((?:=\s*"[^"]*(?:"|$)|=\s*'[^']*(?:'|$)|[^>])*)(>|$)`)
	address = regexp.MustCompile(`(?i)\s(?:href|src)=(?:"[^"\s]*"|'[^'\s]*')`)

	// shownTags take effect on GitHub, and literalTags are shown as they are written.
	shownTags = strings.Fields(`a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd
		li ol p pre q s samp span strike strong sub summary sup table tbody td tfoot th thead tr tt ul var`)
	literalTags = strings.Fields("iframe noembed noframes plaintext script style textarea title xmp")
	// opaqueTags show nothing of the text inside them.
	opaqueTags = map[string]*regexp.Regexp{}
)

func init() {
	for name := range strings.FieldsSeq("audio math noscript object rp svg template video") {
		opaqueTags[name] = regexp.MustCompile(`(?i)</` + name + `\s*>`)
	}
}

// hideHTML marks what is not shown of a stretch of raw HTML.
func (p *page) hideHTML(start, end int) {
	for start >= 0 && start < end {
		at := htmlToken.FindStringSubmatchIndex(p.text[start:end])
		if at == nil {
			return
		}
		from, to, name := start+at[0], start+at[1], ""
		if at[6] >= 0 {
			name = strings.ToLower(p.text[start+at[6] : start+at[7]])
		}
		unclosed := func(group int) bool { return at[2*group] >= 0 && at[2*group] == at[2*group+1] }
		switch {
		case slices.Contains(literalTags, name):
			to = from + 1
		case unclosed(1) || unclosed(2) || unclosed(5):
			// Markdown escapes whatever would have closed it further on.
			p.hideRest(from)
		case slices.Contains(shownTags, name):
			p.hideAttributes(name, start+at[8], start+at[9])
		case name == "":
			p.hide(from, to)
		default:
			p.hideTag(name, from, to)
		}
		start = to
	}
}

func (p *page) hideAttributes(tag string, start, end int) {
	if at := address.FindStringIndex(p.text[start:end]); at != nil && (tag == "a" || tag == "img") {
		p.hide(start, start+at[0])
		start += at[1]
	}
	p.hide(start, end)
}

func (p *page) hideTag(name string, start, end int) {
	if !p.hidden[start] {
		p.unknownTagStarts = append(p.unknownTagStarts, start)
	}
	if p.text[start+1] != '/' && !p.hidden[start] {
		p.unknownTags = append(p.unknownTags, p.text[start:start+1+len(name)]+">")
		if closer := opaqueTags[name]; closer != nil && !p.unclosed[name] {
			if at := closer.FindStringIndex(p.text[end:]); at != nil {
				end += at[1]
			} else {
				p.unclosed[name] = true
			}
		}
	}
	p.hide(start, end)
}

// EscapeUnknownTags makes text of the tags that GitHub would hide, like the one in List<String>.
// A text that costs too much to read stays as it is.
func EscapeUnknownTags(text string) string {
	p, err := render(text, new(markdown.Budget))
	if err != nil {
		return text
	}
	slices.Sort(p.unknownTagStarts)
	var escaped strings.Builder
	done := 0
	for _, start := range p.unknownTagStarts {
		escaped.WriteString(text[done:start] + "&lt;")
		done = start + len("<")
	}
	return escaped.String() + text[done:]
}

// hideStrayComments hides what opens like a comment in running text but is
// none to the parser. Parsers disagree about these, so they go either way: up
// to their end, or else to the end of the line.
func (p *page) hideStrayComments() {
	const opener, closer = "<!--", "-->"
	start := 0
	for i, part := range strings.Split(p.text, opener) {
		if i == 0 {
			start = len(part)
			continue
		}
		if !p.code[start] && !p.hidden[start] && !strings.HasSuffix(p.text[:start], `\`) {
			if length := strings.Index(part, closer); length >= 0 {
				p.hide(start, start+len(opener)+length+len(closer))
			} else {
				p.hide(start, p.lineEnd(start))
			}
		}
		start += len(opener) + len(part)
	}
}
