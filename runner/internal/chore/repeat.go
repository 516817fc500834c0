package chore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/markdown"
)

// One word can turn an instruction round, as "never" does, or pnpm for npm. So a line is a
// repeat only if it has the same words in the same order. One that is close goes to a person.

// sentenceMark stands before and after each sentence of a gist.
const sentenceMark = "¶"

var (
	citation = regexp.MustCompile(`\(#[\d, #]+\)`)
	// itemStart matches the marker of a list item, a heading or a quotation.
	itemStart = regexp.MustCompile(`(?m)^[ \t]*(?:[-*+>]|#+|\d+[.)])[ \t]`)
	// sentenceEnd passes over a single line break, since people wrap their text.
	sentenceEnd = regexp.MustCompile(`[.!?][*_]*(?:\s|$)|\n\s*\n`)
	// fillers change no instruction's meaning.
	fillers = []string{"a", "an", "the", "all", "each", "every", "always", "please"}
	marks   = strings.NewReplacer("`", "", `\`, "")
)

// gist is a text without its markup, letter case, wrapping, citations and fillers.
func gist(text string) string {
	const apart = " " + sentenceMark + " "
	text = citation.ReplaceAllString(text, apart)
	text = itemStart.ReplaceAllString(text, apart)
	text = sentenceEnd.ReplaceAllString(text, apart)
	words := slices.DeleteFunc(wordsOf(apart+text+apart), func(word string) bool { return slices.Contains(fillers, word) })
	return strings.Join(slices.Compact(words), " ") // Marks that meet count once.
}

// wordsOf keeps the symbols in a word, by which == differs from ===.
func wordsOf(text string) []string {
	words := strings.Fields(marks.Replace(strings.ToLower(text)))
	for i, word := range words {
		if bare := strings.Trim(word, `*_"'(),;:.`); bare != "" {
			words[i] = bare
		}
	}
	return words
}

// says reports whether the instructions have the lesson as whole sentences, or as a line.
func (in Instructions) says(lesson string) bool {
	wanted := gist(lesson)
	texts := append(strings.Split(in.known, "\n"), in.known)
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(gist(text), wanted) })
}

// resembling is the first line of the instructions that is close to the lesson, if there is one.
func (in Instructions) resembling(lesson string) string {
	for line := range strings.Lines(in.known) {
		line = citation.ReplaceAllString(itemStart.ReplaceAllString(line, ""), "")
		if isClose(line, lesson) {
			return markdown.Cut(markdown.Line(line), maxExample)
		}
	}
	return ""
}

// isClose reports whether two lines have most of all their words in common.
func isClose(a, b string) bool {
	distinct := func(text string) int { return len(slices.Compact(slices.Sorted(slices.Values(wordsOf(text))))) }
	all := distinct(a + " " + b)
	shared := distinct(a) + distinct(b) - all
	return 2*shared > all
}
