// Package markdown writes people's and coders' words into GitHub comments and
// pull requests so that they stay words: no mention, reference or command in them
// takes effect. Paragraphs keeps a text's markup and links, and Text keeps neither.
//
// Text and Code are for paragraphs, headings and list items. They are not safe in
// a table, where GitHub splits cells before it reads code spans.
package markdown

import (
	"regexp"
	"strings"
)

var (
	word = regexp.MustCompile(`\S+`)
	// mentionOrReference matches what GitHub acts on after it has read the Markdown,
	// so that only a code span stops it. live also matches the name of an emoji.
	mentionOrReference = regexp.MustCompile(`(?i)@[\w.-]|#\d|gh-\d|://|www\.|(?:mailto|xmpp):`)
	live               = regexp.MustCompile(mentionOrReference.String() + `|(?:^|\W):[\w+-]+:`)
	// markup matches, in this order: what looks like markup and is none, then
	// what needs a backslash.
	markup = regexp.MustCompile(`[\pL\pN](?:_+[\pL\pN]+)+| [*<] |&#?[[:alnum:]]+;|[\\*_\[\]<~|` + "`]")
	// markedWord matches a word that may need a backslash.
	markedWord = regexp.MustCompile(`[\\*\[\]<~|$]|&#?[[:alnum:]]+;|(?:^|[^\pL\pN_])_|_(?:$|[^\pL\pN_])`)
	// blockStart matches up to the character that would begin a block.
	blockStart = regexp.MustCompile(`^(?:[#>+=-]|:(?:-|$)|(?:\d+[.)]|\*)(?:\s|$))`)
)

// Text returns s as one line of literal text. Its code spans stay code spans.
func Text(s string) string {
	s = oneLine(s)
	mayHaveFormula := strings.Count(s, "$") > 1 // A pair of them encloses one.
	var out strings.Builder
	for _, p := range joined(pieces(s)) {
		if p.code {
			out.WriteString(span(p.text))
		} else {
			out.WriteString(escaped(p.text, mayHaveFormula))
		}
	}
	return withoutBlockStart(out.String())
}

// Spanned makes code of the words in which Text would put a backslash, such as *.go.
// It is for a file that is read as source, where a backslash would change their meaning.
// The result still goes through Text.
func Spanned(s string) string {
	var all []piece
	for i, p := range pieces(oneLine(s)) {
		switch {
		case p.code:
			all = append(all, p)
		case i == 0 && blockStart.MatchString(p.text):
			first := word.FindString(p.text)
			all = append(all, piece{text: first, code: true})
			all = append(all, liveWords(p.text[len(first):], markedWord)...)
		default:
			all = append(all, liveWords(p.text, markedWord)...)
		}
	}
	var out strings.Builder
	for _, p := range joined(all) {
		if p.code {
			out.WriteString(span(p.text))
		} else {
			out.WriteString(p.text)
		}
	}
	return out.String()
}

func escaped(prose string, mayHaveFormula bool) string {
	prose = markup.ReplaceAllStringFunc(prose, escape)
	if mayHaveFormula {
		return strings.ReplaceAll(prose, "$", `\$`)
	}
	return prose
}

func withoutBlockStart(line string) string {
	if start := strings.TrimSpace(blockStart.FindString(line)); start != "" {
		return line[:len(start)-1] + `\` + line[len(start)-1:]
	}
	return line
}

func escape(match string) string {
	if len(match) == 1 || match[0] == '&' {
		return `\` + match
	}
	return match
}

// A piece is a stretch of prose, the content of a code span, or markup of Drover's own.
type piece struct {
	text         string
	code, markup bool
}

// pieces splits a line into prose and what must be written as code.
func pieces(line string) []piece {
	var all []piece
	for _, p := range codeSpans(line) {
		if p.code {
			all = append(all, p)
		} else {
			all = append(all, liveWords(p.text, live)...)
		}
	}
	return all
}

// codeSpans pairs each run of backticks with the next run of the same length.
func codeSpans(line string) []piece {
	var all []piece
	runs, done := backticks.FindAllStringIndex(line, -1), 0
	for i, opener := range runs {
		if opener[0] < done {
			continue
		}
		for _, closer := range runs[i+1:] {
			if closer[1]-closer[0] != opener[1]-opener[0] {
				continue
			}
			if code := strings.TrimSpace(line[opener[1]:closer[0]]); code != "" {
				all = append(all, piece{text: line[done:opener[0]]}, piece{text: code, code: true})
				done = closer[1]
			}
			break
		}
	}
	return append(all, piece{text: line[done:]})
}

// liveWords makes code of each live word, less the punctuation around it.
func liveWords(prose string, live *regexp.Regexp) []piece {
	var all []piece
	done := 0
	for _, at := range word.FindAllStringIndex(prose, -1) {
		whole := prose[at[0]:at[1]]
		if !live.MatchString(whole) {
			continue
		}
		start := at[1] - len(strings.TrimLeft(whole, `("'`))
		end := at[0] + len(strings.TrimRight(whole, `)"'.,;!?`))
		all = append(all, piece{text: prose[done:start]}, piece{text: prose[start:end], code: true})
		done = end
	}
	return append(all, piece{text: prose[done:]})
}

// joined merges code spans that touch, whose backticks would run together.
func joined(all []piece) []piece {
	var merged []piece
	var code strings.Builder
	for _, p := range all {
		switch last := len(merged) - 1; {
		case p.text == "":
		case p.code && last >= 0 && merged[last].code:
			code.WriteString(p.text)
			merged[last].text = code.String()
		default:
			code.Reset()
			code.WriteString(p.text)
			merged = append(merged, p)
		}
	}
	return merged
}
