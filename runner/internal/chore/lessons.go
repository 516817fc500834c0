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
	var unfounded, known, surplus int
	for _, draft := range drafts {
		lesson := lessonOf(draft)
		switch {
		case len(lesson.Cards) < job.MinLessonCards || wordsOf(lesson.Text) == nil:
			unfounded++
		case in.says(lesson) || slices.ContainsFunc(slices.Concat(study.Decided, p.Lessons), func(other job.Lesson) bool { return alike(other.Text, lesson.Text) }):
			known++
		case len(p.Lessons) < job.MaxLessons:
			p.Lessons = append(p.Lessons, lesson)
			p.observe("Lesson", job.Mended, "%s %s", lesson.Text, lesson.Citation())
			more.lines = append(more.lines, lineOf(lesson))
		default:
			surplus++
		}
	}
	p.observe(lessonsTopic, job.Sound, "The coder read what was sent back on %d cards. %s", study.Cards(), tally(len(drafts), unfounded, known, surplus))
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

func tally(drafted, unfounded, known, surplus int) string {
	if drafted == 0 {
		return "It found nothing that keeps recurring."
	}
	said := fmt.Sprintf("Lines drafted: %d.", drafted)
	if unfounded > 0 {
		said += fmt.Sprintf(" Left out because fewer than two of those cards show them: %d.", unfounded)
	}
	if known > 0 {
		said += fmt.Sprintf(" Left out because they are written down already, or were proposed before: %d.", known)
	}
	if surplus > 0 {
		said += fmt.Sprintf(" Left out because a proposal has at most %d: %d.", job.MaxLessons, surplus)
	}
	return said
}

// lessonOf takes the cards from the evidence, and not from the coder.
func lessonOf(draft prompt.DraftLesson) job.Lesson {
	lesson := job.Lesson{Text: plain(draft.Text)}
	for _, evidence := range draft.Shown {
		lesson.Cards = append(lesson.Cards, evidence.Card)
		lesson.Drawn = append(lesson.Drawn, evidence.ID())
	}
	if len(draft.Shown) > 0 {
		lesson.Example = markdown.Cut(draft.Shown[0].Text, maxExample)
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
	return markdown.Line(strings.ReplaceAll(text, "``", ""))
}

func lineOf(lesson job.Lesson) string {
	return "- " + markdown.Text(lesson.Text) + " " + lesson.Citation()
}

// says reports whether the instructions have the lesson, however it is wrapped or marked up.
func (in Instructions) says(lesson job.Lesson) bool {
	spaced := func(text string) string { return " " + strings.Join(wordsOf(text), " ") + " " }
	if strings.Contains(spaced(in.known), spaced(lesson.Text)) {
		return true
	}
	return slices.ContainsFunc(strings.Split(in.known, "\n"), func(line string) bool { return alike(cited.ReplaceAllString(line, ""), lesson.Text) })
}

var cited = regexp.MustCompile(`\(#[\d, #]+\)`)

// alike reports whether two lines have three quarters of all their words in common.
func alike(a, b string) bool {
	distinct := func(text string) int { return len(slices.Compact(slices.Sorted(slices.Values(wordsOf(text))))) }
	all := distinct(a + " " + b)
	shared := distinct(a) + distinct(b) - all
	return 4*shared >= 3*all
}

var word = regexp.MustCompile(`[\pL\pN]+`)

func wordsOf(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }
