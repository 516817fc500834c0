package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	backticks = regexp.MustCompile("`+")
	// endlessRun is broken up because GitHub stops counting backticks at some
	// length, after which no delimiter is longer than the text's own.
	endlessRun = regexp.MustCompile("`{32}")
	// terminalCode matches ANSI control sequences, titles and hyperlinks.
	terminalCode = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])`)
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Code returns s as a code span on one line, or "" if s is blank.
func Code(s string) string {
	if s = oneLine(s); s == "" {
		return ""
	}
	return span(s)
}

// Command is Code for a shell command. It marks the ends of lines, or two commands would read as one.
func Command(s string) string {
	return Code(strings.ReplaceAll(strings.TrimSpace(Printable(s)), "\n", " ↵ "))
}

// Line returns s on one line, without control characters. It escapes nothing: it
// is for a title, which is not Markdown.
func Line(s string) string { return oneLine(s) }

// Block returns s as a fenced code block, without a final newline. It must
// start a line, outside any list or quotation.
func Block(s string) string { return fenced("", Printable(s)) }

// Cut shortens s to at most maxBytes, ellipsis included. Cut text before it is
// escaped: cutting afterwards can open a code span.
func Cut(s string, maxBytes int) string {
	const ellipsis = "…"
	if len(s) <= maxBytes {
		return s
	}
	end := maxBytes - len(ellipsis)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

func span(code string) string {
	code, delimiter := delimit(code, 1)
	if strings.HasPrefix(code, "`") || strings.HasSuffix(code, "`") {
		code = " " + code + " "
	}
	return delimiter + code + delimiter
}

func fenced(language, code string) string {
	code, fence := delimit(strings.Trim(code, "\n"), 3)
	return fence + language + "\n" + code + "\n" + fence
}

// delimit returns code and a run of backticks that is longer than any in it.
func delimit(code string, atLeast int) (safe, delimiter string) {
	safe = endlessRun.ReplaceAllString(code, "$0 ")
	for _, run := range backticks.FindAllString(safe, -1) {
		atLeast = max(atLeast, len(run)+1)
	}
	return safe, strings.Repeat("`", atLeast)
}

// Printable drops what would steer a terminal or reorder the text around it.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, lineEnds.Replace(terminalCode.ReplaceAllString(s, "")))
}

func oneLine(s string) string { return strings.Join(strings.Fields(Printable(s)), " ") }
