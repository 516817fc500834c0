package markdown

import (
	"regexp"
	"strings"
)

// codePattern matches a simple code span.
const codePattern = "`[^`]*`"

// Coders write emphasis and links by habit, and their marks would be noise once
// literal. Each of these also matches code, so that marks in code stay.
var (
	bold       = regexp.MustCompile(`(^|[ (])\*\*((?:[\pL\pN\[]|` + codePattern + ")(?:[^*`]|" + codePattern + `)*)\*\*|` + codePattern)
	italic     = regexp.MustCompile("(^|[ (])(?:\\*(\\pL[^*`]*[^*`\\s])\\*|_(\\pL[^_`]*[^_`\\s])_)($|[ .,;:!?)])|" + codePattern)
	inlineLink = regexp.MustCompile("(^|[ (])!?\\[((?:[^\\[\\]`]|" + codePattern + ")+)\\]\\(([^\\s()`]+)\\)|" + codePattern)
)

// Plain drops the marks of emphasis and links from a coder's line, before it is given to Text.
func Plain(line string) string { return withoutLinks(withoutEmphasis(line)) }

// withoutEmphasis drops the marks of bold and italic words.
func withoutEmphasis(line string) string {
	join := func(groups []string) string { return strings.Join(groups, "") }
	return replaceOutsideCode(italic, replaceOutsideCode(bold, line, join), join)
}

// withoutLinks writes each link as its words, and then its address as code.
func withoutLinks(line string) string {
	return replaceOutsideCode(inlineLink, line, func(groups []string) string {
		before, label, address := groups[0], groups[1], groups[2]
		name := strings.Trim(label, "`")
		// Some agents link each file that they name to its place on the runner.
		isFile := strings.HasPrefix(address, "/") && strings.Contains(address, "/"+name)
		if isFile || name == address {
			return before + Code(name)
		}
		return before + label + " (" + Code(address) + ")"
	})
}

// replaceOutsideCode replaces each match that is not a code span, given its groups.
func replaceOutsideCode(pattern *regexp.Regexp, line string, replace func(groups []string) string) string {
	return pattern.ReplaceAllStringFunc(line, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return replace(pattern.FindStringSubmatch(match)[1:])
	})
}
