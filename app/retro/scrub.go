package retro

import (
	"regexp"
	"strings"

	"github.com/drover/drover/app/markdown"
)

// secretShapes match what looks like a credential, between groups that are kept. Runners and
// GitHub mask only the secrets that they know, and a lesson ends in a file that all can read.
var secretShapes = []*regexp.Regexp{
	regexp.MustCompile(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z)`),
	regexp.MustCompile(`(?m)(^\S*[ \t]*)\b[A-Za-z0-9+/]{64,}=*$`), // A line of a key whose start is cut off.
	regexp.MustCompile(`(://[^\s/:@]*:)[^\s/@]+(@)`),
	regexp.MustCompile(`(hooks\.slack\.com/\w+/)[\w/]+`),
	regexp.MustCompile(`(?i)(\b(?:bearer|authorization: *\w+) +)[\w.~+/=-]{12,}`),
	regexp.MustCompile(`(?i)((?:token|secret|passw(?:or)?d|credentials?|(?:api|access|private|secret)[_-]?key)(?:_\w+)?["']?[ \t]*[=:][ \t]*["']?)[^\s"']{8,}`),
	regexp.MustCompile(`()\b(?:drv_|whsec_|gh[opsur]_|github_pat_|glpat-|npm_|xox[a-z]-|sk-|[sr]k_live_|AIza)[\w-]{20,}`),
	regexp.MustCompile(`()\b(?:A[KS]IA[A-Z0-9]{16}|eyJ[\w-]+\.[\w-]+\.[\w-]+)`),
}

// scrubbed is the text without control characters, and without what looks like a secret.
func scrubbed(text string) string {
	text = markdown.Printable(text)
	for _, shape := range secretShapes {
		text = shape.ReplaceAllString(text, "${1}[redacted]${2}")
	}
	return strings.TrimSpace(text)
}
