package chore

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/runner/internal/prompt"
)

const (
	lessonsHeading = "## Lessons from earlier work\n"
	lessonsTopic   = "Lessons"
	// maxCited is the most cards that a line names.
	maxCited   = 6
	maxExample = 300
	// maxOmitted is how many of the lines that are left out a proposal shows.
	maxOmitted = 8
)

// Refuse is the proposal of a base whose instructions have a Problem.
func (in Instructions) Refuse() *Proposal {
	p := &Proposal{}
	p.observe(lessonsTopic, job.Undecided, "%s", in.Problem)
	return p
}

// Teach proposes those of a coder's drafts that are new, and that the study bears out.
// They take the place of the card's own earlier lessons, which its branch may have.
func (in Instructions) Teach(drafts []prompt.DraftLesson, study job.Study, earlier []job.Lesson) *Proposal {
	p := &Proposal{}
	more := addition{path: in.Path, text: in.opening, heading: lessonsHeading}
	omitted := 0
	for _, draft := range drafts {
		lesson := lessonOf(draft)
		if reason := in.whyOmit(lesson, study.Decided, p.Lessons); reason != "" {
			omitted++
			if omitted <= maxOmitted {
				p.observe("Draft", job.Omitted, "“%s” %s", lesson.Text, reason)
			}
			continue
		}
		p.Lessons = append(p.Lessons, lesson)
		more.lines = append(more.lines, lineOf(lesson))
		p.observe("Lesson", job.Mended, "%s %s", lesson.Text, lesson.Citation())
		if old := in.resembling(lesson.Text); old != "" {
			p.observe("Instructions", job.Undecided, "“%s” is close to a line that you have: “%s” If it corrects that one, delete the old line.", lesson.Text, old)
		}
	}
	p.observe(lessonsTopic, job.Sound, "%s", tally(study.Cards(), len(drafts), omitted))
	if p.Lessons == nil {
		return p
	}
	for _, lesson := range earlier {
		more.withdrawn = append(more.withdrawn, lineOf(lesson))
	}
	p.additions = append(p.additions, more)
	if in.claudeIsApart {
		p.observe("Instructions", job.Undecided, "Claude Code reads `%s`, which does not mention `%s`. To give it these lessons, add the line `@%s` there.", claudePath, instructionsPath, in.Path)
	}
	return p
}

// whyOmit is a sentence, or empty for a lesson that may join those that are taken.
func (in Instructions) whyOmit(lesson job.Lesson, decided, taken []job.Lesson) string {
	wanted := gist(lesson.Text)
	isSame := func(other job.Lesson) bool { return gist(other.Text) == wanted }
	switch {
	case !strings.ContainsFunc(lesson.Text, unicode.IsLetter):
		return "It has no words."
	case len(lesson.Cards) < job.MinLessonCards:
		return fmt.Sprintf("Only one card shows it %s.", lesson.Citation())
	case in.says(lesson.Text):
		return "The instructions say that already."
	case slices.ContainsFunc(decided, isSame):
		return "It was proposed before."
	case slices.ContainsFunc(taken, isSame):
		return "It was drafted twice."
	case len(taken) == job.MaxLessons:
		return fmt.Sprintf("A proposal has at most %d lines.", job.MaxLessons)
	}
	return ""
}

func tally(cards, drafted, omitted int) string {
	switch {
	case cards < job.MinLessonCards:
		return "This job could read what was sent back on fewer than two cards, so it asked no coder."
	case drafted == 0:
		return fmt.Sprintf("The coder read what was sent back on %d cards. It found nothing that keeps recurring.", cards)
	}
	return fmt.Sprintf("The coder read what was sent back on %d cards. Lines drafted: %d. Left out: %d.", cards, drafted, omitted)
}

// lessonOf takes the cards from the evidence, and not from the coder.
func lessonOf(draft prompt.DraftLesson) job.Lesson {
	lesson := job.Lesson{Text: plain(draft.Text)}
	for _, evidence := range draft.Shown {
		lesson.Cards = append(lesson.Cards, evidence.Card)
		lesson.Drawn = append(lesson.Drawn, evidence.ID())
		// Later jobs read the example, whatever siblings they have.
		if lesson.Example == "" && len(evidence.Siblings) == 0 {
			lesson.Example = markdown.Cut(evidence.Text, maxExample)
		}
	}
	cards := slices.Compact(slices.Sorted(slices.Values(lesson.Cards)))
	lesson.Cards = cards[max(len(cards)-maxCited, 0):]
	lesson.Drawn = slices.Compact(slices.Sorted(slices.Values(lesson.Drawn)))
	return lesson
}

var (
	backticks = regexp.MustCompile("`+")
	// importOrCode matches a code span, or else a word that some agents take for a file to load.
	// The word ends before the sentence's punctuation, unless it has nothing else.
	importOrCode = regexp.MustCompile("`[^`]*`|@[^\\s`]*[^\\s`.,;:)]|@[^\\s`]+")
)

// plain leaves nothing that a reviewer cannot see, or that an agent would act on by itself.
func plain(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, text)
	text = backticks.ReplaceAllString(markdown.Plain(text), "`")
	if strings.Count(text, "`")%2 == 1 {
		text = strings.ReplaceAll(text, "`", "'")
	}
	text = importOrCode.ReplaceAllStringFunc(text, func(match string) string { return markdown.Code(strings.Trim(match, "`")) })
	return markdown.Spanned(strings.ReplaceAll(text, "``", ""))
}

func lineOf(lesson job.Lesson) string {
	return "- " + markdown.Text(lesson.Text) + " " + lesson.Citation()
}
