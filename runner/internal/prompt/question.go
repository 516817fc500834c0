package prompt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

var (
	// questionTitle is the heading that the prompt asks for, as models dress it up.
	questionTitle = regexp.MustCompile(`^[^\pL\d]*((a|my|one|quick|clarifying|blocking) )?questions?( for (you|(the )?(maintainers?|user)))?[^\pL\d]*$`)
	// nearQuestionTitle and questionLabel also occur in finished work, where they ask nobody.
	nearQuestionTitle = regexp.MustCompile(`\bquestions?\b|\bclarification\b|\b(decision|input) (needed|required)\b`)
	questionLabel     = regexp.MustCompile(`(?i)^(\*\*questions?:?\*\*:?|questions?:)`)
	// finishing matches the line with which a summary, a round's replies, a deliverable or a plan begins.
	finishing = regexp.MustCompile(`(?im)^(#+[ \t]+|\*\*)[*_]*(summary|replies|deliverable)\b|^\{`)
	// asksNothing matches a text that begins by saying so.
	asksNothing = regexp.MustCompile(`(?i)^[^\pL?]*(none|n/?a|(i have )?no (open |further )?questions?)( (at this time|for now|remaining))?[ *_]*(([-–—.,;:!(\r\n])[^?]*)?$`)
)

// Question returns the question with which a reply ends, or nothing. A heading that
// belongs to a deliverable or to the pull request's description asks nobody.
func (t Task) Question(messages []string) string {
	last := lastMessage(messages)
	finished := finishing.MatchString(last)
	if at := deliverableHeading.FindStringIndex(last); at != nil {
		last = last[:at[0]]
	}
	described := slices.Concat(headingsOf(string(t.Template)), headingsOf(t.Order.Description))
	chapters := chaptersOf(last)
	titled := func(title *regexp.Regexp) int {
		return slices.IndexFunc(chapters, func(c chapter) bool { return title.MatchString(c.title) && !slices.Contains(described, c.title) })
	}
	if at := titled(questionTitle); at >= 0 {
		return Words(questionIn(chapters[at:], described))
	}
	if finished {
		return ""
	}
	asked := afterQuestionLabel(last)
	if at := titled(nearQuestionTitle); at >= 0 {
		asked = chapters[at].heading + questionIn(chapters[at:], described)
	}
	if !strings.Contains(asked, "?") {
		return ""
	}
	return Words(strings.TrimSpace(asked))
}

// questionIn reads on past the first chapter, because the choices often have headings of their own.
func questionIn(chapters []chapter, described []string) string {
	if asksNothing.MatchString(chapters[0].body) {
		return ""
	}
	var asked strings.Builder
	asked.WriteString(chapters[0].body)
	for _, c := range chapters[1:] {
		if isSummary(c) || isProtocol(c) || c.title == titleOf(newDescription) || slices.Contains(described, c.title) {
			break
		}
		asked.WriteString(c.heading + c.body)
	}
	if saysNone.MatchString(chapters[0].body) && !strings.Contains(asked.String(), "?") {
		return ""
	}
	return strings.TrimSpace(asked.String())
}

// afterQuestionLabel returns all that follows a paragraph's opening "**Question**" or "Question:".
func afterQuestionLabel(message string) string {
	for node := blocksOf([]byte(message)).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindParagraph || node.Lines().Len() == 0 {
			continue
		}
		rest := message[node.Lines().At(0).Start:]
		if label := questionLabel.FindString(rest); label != "" {
			return rest[len(label):]
		}
	}
	return ""
}
