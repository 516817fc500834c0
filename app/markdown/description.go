package markdown

import "regexp"

var (
	// commentOrCode matches code too, so that a comment that is shown as code stays.
	commentOrCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|<!--.*?-->")
	link          = regexp.MustCompile(`\[[\pL\pN ,.'/_-]+\]\((?:https?://)?[\w./#?=&%~+-]+\)`)
)

// Description is Paragraphs for a text that fills in a template. It drops comments, and
// keeps the given links even if their addresses are relative.
func Description(s string, links []string) string {
	return (&writer{links: links}).render(WithoutComments(Printable(s)))
}

// Links lists the plain links of a template, for Description.
func Links(template string) []string { return link.FindAllString(WithoutComments(template), -1) }

// WithoutComments drops the HTML comments in which a template gives its advice.
func WithoutComments(s string) string {
	return commentOrCode.ReplaceAllStringFunc(s, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return ""
	})
}
