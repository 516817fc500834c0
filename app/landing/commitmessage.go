package landing

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

const (
	// maxMessageLine is the longest line of a merge commit, as commitlint's conventional rules have it. The pull request's
	// number is left out where it would take the title past that.
	//
	//drover:limit merging characters
	maxMessageLine = 100
	// wrapAt is git's customary width.
	wrapAt = 72
	// maxFooters bounds those that rounds add to a merge's message.
	maxFooters = 16

	signedOff = "signed-off-by:"
)

var (
	breakingChange = regexp.MustCompile(`^BREAKING[ -]CHANGE: `)
	trailerLine    = regexp.MustCompile(`^[A-Za-z][\w-]*: \S`)
	trailerKey     = regexp.MustCompile(`(?i)-by:|^CHANGE:`)
	// proseParagraph starts like a sentence, not like a list, a heading or code.
	proseParagraph = regexp.MustCompile("^(?:\\pL|`[^`])")
	blankLines     = regexp.MustCompile(`\n\s*\n`)
)

// commitMessage is a commit's message below its subject.
type commitMessage struct {
	body []string
	// breaking are the BREAKING CHANGE footers. They may run over several lines, so
	// git would not recognise trailers in the same paragraph.
	breaking []string
	trailers []string
}

// addFooters skips those that the message has.
func (m *commitMessage) addFooters(footers ...string) {
	for _, footer := range footers {
		list := &m.trailers
		if breakingChange.MatchString(footer) {
			list = &m.breaking
		}
		if !slices.Contains(*list, footer) {
			*list = append(*list, footer)
		}
	}
}

// lasting are the footers of a round's commit that still matter once it is squashed.
func (m commitMessage) lasting() []string {
	signoffs := slices.DeleteFunc(slices.Clone(m.trailers), func(trailer string) bool { return !isSignoff(trailer) })
	return slices.Concat(m.breaking, signoffs)
}

// String puts the sign-off last, as git does.
func (m commitMessage) String() string {
	var others, signoffs []string
	for _, trailer := range m.trailers {
		if isSignoff(trailer) {
			signoffs = append(signoffs, trailer)
		} else {
			others = append(others, trailer)
		}
	}
	trailers := strings.Join(slices.Concat(others, signoffs), "\n")
	return strings.Join(slices.Concat(m.body, m.breaking, []string{trailers}), "\n\n")
}

func parseMessage(text string) commitMessage {
	var message commitMessage
	_, below, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n")
	paragraphs := blankLines.Split(strings.TrimSpace(below), -1)
	for i, paragraph := range paragraphs {
		footers := footersOf(paragraph)
		switch {
		case paragraph == "":
		case footers != nil && (i == len(paragraphs)-1 || slices.ContainsFunc(footers, breakingChange.MatchString)):
			message.addFooters(footers...)
		default:
			message.body = append(message.body, paragraph)
		}
	}
	return message
}

// footersOf splits a paragraph that consists of footers, and is nil for any other.
func footersOf(paragraph string) []string {
	var footers []string
	for line := range strings.SplitSeq(paragraph, "\n") {
		switch last := len(footers) - 1; {
		case breakingChange.MatchString(line), trailerLine.MatchString(line):
			footers = append(footers, line)
		case last >= 0 && (breakingChange.MatchString(footers[last]) || strings.HasPrefix(line, " ")):
			footers[last] += "\n" + line
		default:
			return nil
		}
	}
	return footers
}

func isSignoff(trailer string) bool { return strings.HasPrefix(strings.ToLower(trailer), signedOff) }

// firstParagraph is a body for a commit that has none: the first plain paragraph of
// the pull request's description, wrapped.
func firstParagraph(description string) []string {
	description, _, _ = strings.Cut(description, "```")
	for _, paragraph := range blankLines.Split(description, -1) {
		if strings.HasPrefix(paragraph, "#") {
			_, paragraph, _ = strings.Cut(paragraph, "\n")
		}
		paragraph, _, _ = strings.Cut(paragraph, "\n- ")
		words := strings.Fields(job.Inert(markdown.Line(paragraph)))
		tooLong := slices.ContainsFunc(words, func(word string) bool { return len(word) > maxMessageLine })
		// A coder's prose must not pass for a trailer, such as someone's sign-off.
		hasKey := slices.ContainsFunc(words, trailerKey.MatchString)
		if proseParagraph.MatchString(paragraph) && !tooLong && !hasKey {
			return []string{wrap(words)}
		}
	}
	return nil
}

func wrap(words []string) string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= wrapAt {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
