package job

import "regexp"

// MaxMessage is the most bytes of a commit message, and MaxTitle the most
// characters that GitHub takes as a pull request's title.
const (
	MaxMessage = 16_000
	MaxTitle   = 256
)

// Signoff says whether a job's commit gets a Signed-off-by line, which is always
// in the App's name.
type Signoff string

// The ways to sign off.
const (
	// SignoffAuto follows the base's recent history.
	SignoffAuto   Signoff = ""
	SignoffAlways Signoff = "always"
	SignoffNever  Signoff = "never"
)

var (
	// skipDirective matches what GitHub Actions and other CI services take as an order not to run.
	skipDirective = regexp.MustCompile(`(?i)\[(\s*(?:skip[\s_-]+[\w -]+|[\w-]+[\s_-]+skip|no[\s_-]*ci)\s*)\]`)
	azureSkip     = regexp.MustCompile(`(?i)\*\*\*(NO_CI)\*\*\*`)
	skipTrailer   = regexp.MustCompile(`(?im)^(\s*skip)-(checks\s*:)`)
	// closingKeyword matches a keyword and the start of the reference that it would close.
	closingKeyword = regexp.MustCompile(`(?i)\b((?:clos(?:e|es|ed)|fix(?:es|ed)?|resolv(?:e|es|ed))\b:?)(\s*)((?:[\w.-]+/[\w.-]+)?#\d|gh-\d|https?://\S+/(?:issues|pull)/\d)`)
)

// Inert rewrites text for a commit message or a title, so that it neither skips
// CI nor closes an issue. Neither has a way to escape text, so the words change a
// little: "[skip ci]" becomes "(skip ci)", and "fix #1" becomes "fix issue #1".
func Inert(text string) string {
	text = skipDirective.ReplaceAllString(text, "($1)")
	text = azureSkip.ReplaceAllString(text, "($1)")
	text = skipTrailer.ReplaceAllString(text, "$1 $2")
	return closingKeyword.ReplaceAllString(text, "$1 issue $3")
}
