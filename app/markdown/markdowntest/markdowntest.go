// Package markdowntest has texts of the greatest length that GitHub accepts, for
// the tests of everything that reads Markdown.
package markdowntest

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/drover/drover/infra/testenv"
)

// size leaves room, under GitHub's limit, for a heading or a command.
const size = 65_000

// Fill repeats a unit to the greatest length.
func Fill(unit string) string { return times(unit, size) }

func times(unit string, length int) string {
	return strings.Repeat(unit, length/max(utf8.RuneCountInString(unit), 1))
}

func halves(first, second string) string { return times(first, size/2) + times(second, size/2) }

// numbered repeats a format with a new number each time.
func numbered(format string, length int) string {
	var text strings.Builder
	for n := 0; text.Len() < length-len(format)-16; n++ {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

// Table has a wide head and short rows, each of which a parser fills up with cells.
func Table(columns, rows int) string {
	return strings.Repeat("a|", columns) + "\n" + strings.Repeat("-|", columns) + "\n" + strings.Repeat("x\n", rows)
}

// Costly returns texts that are built to make a reader's work grow faster than their length.
func Costly() map[string]string {
	texts := map[string]string{
		"wide table":         Table(8000, 16000),
		"many tables":        Fill(Table(200, 400) + "\n"),
		"escaped bars":       "a|\n-|\n" + Fill("`\\|`\n"),
		"blanks in a list":   times("- ", 1000) + "a" + times("\n", size-1000) + "b",
		"definitions":        numbered("[%x]:a\n", size),
		"footnotes":          numbered("[^%x]:a\n", size/2) + "\n" + times("[^z]", size/2),
		"one long address":   "[a]: http://" + times("a", size/2) + "\n\n" + times("[a] ", size/2),
		"nested images":      times("![", 900) + times("*a* ", size-3000) + times("](a)", 1800),
		"nested brackets":    times("[", 900) + times("`a` ", size-2000) + times("]", 900),
		"nested emphasis":    halves("*a ", " a*"),
		"unmatched emphasis": halves("_a ", "a* "),
		"hidden in layers":   Table(40, 1500) + "\n" + times("&z", 40) + "\u200b" + times("wj;", 60) + times(" *a*", size-4000),
		"unclosed videos":    halves("x <video>", "</"),
		"many paths":         numbered("%x.a,", size),
		"wrapped row":        "- r1: done\n" + Fill("a\n"),
		"four-byte letters":  Fill("𝒶\n"),
	}
	for _, unit := range []string{
		">", "> - ", "- ", "1. ", "[^a]: ", "\n", "a\n", "- a\n", "# a\n", "a:\n", "[", "[a]\n", "[a](", "[a](<", "[](a)", "[*a](b)", "*a_", "a_",
		"\\`` ", "`a", "`a` ", "x <!--", "<a\n", "> <?\n\n", "<a b=\"", "&#8203;", "/drover a\n", "@a`b`", "$ @a ", "_www.a",
		"[a.b, ", "“a.b, ", "{a.b,", "[#1 ", "gh-1-", "depends on gh-1 (", "![](a) ",
	} {
		texts[fmt.Sprintf("%q", unit)] = Fill(unit)
	}
	return texts
}

// Ordinary returns texts as people and their tools write them, which must never be refused.
func Ordinary() map[string]string {
	return map[string]string{
		"prose":          Fill("The **parser** drops `a_b` when [the flag](https://example.com/a_b \"why\") is _set_. <!-- hint -->\n\n"),
		"bare log":       Fill("[12:00:01] [my_module] WARN __init__.py: <Task id=3> got a*b from `x' [1, 2]\n"),
		"bare JSON":      Fill(`{"user_id":[1,[2]],"a_b":"<b>*</b>"},`),
		"table":          "| a | b | c | d |\n|---|---|---|---|\n" + times("| 1 | `a\\|b` | [c](d) | ✅ |\n", size-100),
		"dense table":    Table(30, 0) + times(strings.Repeat("1|", 30)+"\n", size-200) + "<!-- hint -->",
		"checklist":      Fill("- [ ] one\n  - [x] two #12\n    - three\n"),
		"quoted mail":    Fill("> > > > > > > > said so\n"),
		"rules":          Fill(strings.Repeat(">", 80) + "\n\n" + strings.Repeat("some output of a tool\n", 20) + "\n"),
		"changelog":      numbered("- Fix [#%[1]d] by **a**\n\n[#%[1]d]: https://example.com/pull/%[1]d\n", size),
		"fenced table":   "```\n" + Table(8000, 16000) + "```",
		"fenced nesting": "```\n" + Fill(">") + "\n```",
	}
}

// ReadsCheaply fails the test for each costly or ordinary text that read spends too much on.
func ReadsCheaply(t *testing.T, read func(text string)) {
	t.Helper()
	if testing.Short() {
		t.Skip("it measures cost, which the race detector distorts")
	}
	for _, texts := range []map[string]string{Costly(), Ordinary()} {
		for name, text := range texts {
			t.Run(name, func(t *testing.T) { testenv.Cheap(t, func() { read(text) }) })
		}
	}
}

// FuzzCost lets the fuzzer choose a start and two units, which are repeated to
// the greatest length. A fuzzer's own inputs are too short to cost anything.
func FuzzCost(f *testing.F, read func(text string)) {
	f.Helper()
	f.Add("", "_a ", "a* ")
	f.Add("## Files\n", "- [a.b, ", "#1\n")
	f.Add("a|b\n-|-\n", "|`", "> ")
	f.Fuzz(func(t *testing.T, start, first, second string) {
		text := start[:min(len(start), 500)] + halves(first, second)
		testenv.Cheap(t, func() { read(text) })
	})
}
