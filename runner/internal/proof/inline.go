package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// rustTest starts an item that only tests have, with the attributes and comments above it.
	rustTest = `(?:(?:#\[.*\]|///.*)\r?\n)*#\[(?:cfg\((?:all\()?test\b.*|(?:\w+::)*(?:test|rstest)\b.*)\]`
	// rustToken matches what may hide a brace, and then what opens or ends an item.
	rustToken = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|\br"[^"]*"|\br#".*?"#|\br##".*?"##|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|[{}\[\];]`)
	zigToken  = regexp.MustCompile(`//.*|\\\\.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{};]`)
	jsToken   = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`" + `|[{};]`)

	inSource = &part{find: items(`(?m)^if \(import\.meta\.vitest\)`, jsToken), movable: true}

	// inlineTests are those at the top level of a source file, which can be told from its code.
	inlineTests = map[string]*part{
		".rs":  {find: items(`(?m)^`+rustTest, rustToken), movable: true},
		".zig": {find: items(`(?m)^test\b`, zigToken), movable: true},
		".js":  inSource, ".ts": inSource, ".jsx": inSource, ".tsx": inSource, ".mjs": inSource, ".mts": inSource,
	}

	// neverTested leaves a whole module or crate, with all its tests, out of the build that runs them.
	neverTested = regexp.MustCompile(`(?m)^\s*#!\[cfg\(.*\bnot\(test\)`)

	nestedRustTests = &part{find: items(`(?m)^[ \t]+`+strings.ReplaceAll(rustTest, `\r?\n)`, `\r?\n[ \t]*)`), rustToken)}
)

// inlineTestsIn is nil for a kind of file that has none.
func inlineTestsIn(file string) *part { return inlineTests[path.Ext(file)] }

// items finds what starts with a pattern, and ends with a semicolon or with the brace that closes its first.
// It passes over what a comment encloses.
func items(start string, token *regexp.Regexp) func(string) [][]int {
	starts := regexp.MustCompile(start)
	return func(text string) [][]int {
		if !starts.MatchString(text) {
			return nil
		}
		text = blankComments(text, token)
		var spans [][]int
		for from := 0; ; {
			found := starts.FindStringIndex(text[from:])
			if found == nil {
				return spans
			}
			end := endOfItem(text, from+found[1], token)
			spans = append(spans, []int{from + found[0], end})
			from = end
		}
	}
}

// blankComments overwrites the block comments that span lines, and leaves all else at its offset.
func blankComments(text string, token *regexp.Regexp) string {
	return token.ReplaceAllStringFunc(text, func(mark string) string {
		if strings.HasPrefix(mark, "/*") && strings.Contains(mark, "\n") {
			return strings.Repeat("_", len(mark))
		}
		return mark
	})
}

func endOfItem(text string, at int, token *regexp.Regexp) int {
	depth := 0
	for {
		found := token.FindStringIndex(text[at:])
		if found == nil {
			return len(text)
		}
		mark := text[at+found[0] : at+found[1]]
		at += found[1]
		switch mark {
		case "{", "[":
			depth++
		case "}", "]":
			depth--
		}
		if depth <= 0 && (mark == "}" || mark == ";") {
			if mark == "}" && strings.HasPrefix(text[at:], ";") { // As in `use a::{b, c};`.
				at++
			}
			return at
		}
	}
}

// boundTests are those in a source file that cannot be taken out of it: examples in its
// documentation, and tests among its code. Their spacing is made uniform.
func (c Change) boundTests(file version) []string {
	if c.roleOf(file.Path) != code {
		return nil
	}
	tests := c.examples(file)
	if path.Ext(file.Path) == ".rs" {
		rest, _ := inlineTests[".rs"].swapPieces(file.Text, "") // It cannot fail for a movable part.
		tests = append(tests, slices.DeleteFunc(nestedRustTests.pieces(rest), assertsNothing)...)
	}
	for i, test := range tests {
		tests[i] = strings.Join(strings.Fields(test), " ")
	}
	return tests
}

// separation lists the source files whose changed tests no mixture can have.
type separation struct {
	// lost have old tests that the change has edited or removed, and gained have new ones.
	lost, gained []string
}

func (c Change) inseparable() separation {
	// unmixable also has the tests of a file that the other side lacks, since they need its code.
	unmixable := func(file, other version) []string {
		tests := c.boundTests(file)
		if inline := inlineTestsIn(file.Path); inline != nil && !other.Exists() && c.roleOf(file.Path) == code {
			tests = append(tests, inline.pieces(file.Text)...)
		}
		return tests
	}
	before := map[string]bool{}
	after := map[string]bool{}
	for _, e := range c.Edits {
		for _, test := range unmixable(e.Old, version{}) {
			before[test] = true
		}
		for _, test := range slices.Concat(unmixable(e.New, version{}), c.boundTests(c.withExamplesOf(e.Old, e.New))) {
			after[test] = true
		}
	}
	var s separation
	for _, e := range c.Edits {
		tooLarge := (e.Old.Unread || e.New.Unread) && e.Old.Exists() && path.Ext(e.Old.Path) == ".rs"
		switchedOff := e.Old.Exists() && path.Ext(e.Old.Path) == ".rs" && neverTested.MatchString(e.New.Text) && !neverTested.MatchString(e.Old.Text)
		if tooLarge || switchedOff || slices.ContainsFunc(unmixable(e.Old, e.New), func(test string) bool { return !after[test] }) {
			s.lost = append(s.lost, e.Old.Path)
		}
		if slices.ContainsFunc(unmixable(e.New, e.Old), func(test string) bool { return !before[test] }) {
			s.gained = append(s.gained, e.New.Path)
		}
	}
	return s
}
