package board

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// LessonsIssue asks for lessons to be drafted for AGENTS.md.
func LessonsIssue(by forge.Login) NewIssue {
	var body prose.Page
	body.Paragraph("%s asked Drover to draft lessons for `AGENTS.md`. A coder reads what reviewers kept asking for here, "+
		"and what the gate and CI kept refusing.", markdown.Text(by.String()))
	body.Paragraph("One pull request adds each lesson that two or more cards show. No coder is told them until a person has merged it.")
	return NewIssue{Title: "Add lessons to AGENTS.md", Body: body.String(), By: by, Approved: true, Agenda: &Agenda{Work: job.Teach}}
}

// proposesLessons reports whether the card's branch is for lines that a coder would take as instructions.
func (c Card) proposesLessons() bool { return c.Agenda != nil && c.Agenda.Work == job.Teach }

// drafted lists all the lessons that the card has put before people.
func (a Agenda) drafted() []job.Lesson { return slices.Concat(a.Lessons, a.Replaced) }

// DecidedLessons are those of finished proposals. Each is in AGENTS.md, or a person has struck it out or rejected it.
func DecidedLessons(proposals []FiledChore) []job.Lesson {
	var lessons []job.Lesson
	for _, proposal := range proposals {
		if proposal.Lane.Finished() {
			lessons = append(lessons, proposal.Agenda.drafted()...)
		}
	}
	return lessons
}

// keepCodersOff replaces a step that would put a coder on a branch with lessons that nobody has merged.
func (s proposed) keepCodersOff(next step) step {
	if !s.card.proposesLessons() || next.Job == nil || !next.Job.Order.Kind.NeedsCoder() {
		return next
	}
	wanted := next.Job.Order
	if wanted.Kind == job.Review { // The base may require its check.
		check := s.card.TakeReview(wanted, job.Result{Summary: "No coder reviews drafted lessons. The person who merges them does."})
		check.Title = "Left to a person"
		return wait(InReview, "Waiting for GitHub to show the review's check.").writingOnce(check).until(s.now).remembering(s.card)
	}
	return waitForPerson(InReview, "Waiting for someone with write access to %s by hand and merge, or to comment `/drover retry fresh` for a new draft: "+
		"no coder works on lessons that nobody has merged.", purpose(wanted)).remembering(s.card)
}

func (a Agenda) describeLessons(body *prose.Page) {
	var rows []string
	for _, lesson := range a.Lessons {
		rows = append(rows, "- "+markdown.Text(lesson.Text)+" "+lesson.Citation())
	}
	body.Paragraph("## Lessons, and the cards that show them")
	body.Add(strings.Join(rows, "\n"))
	body.Paragraph("Every coder here will take these lines as instructions, so read each one. Reword or delete any before you merge, " +
		"or close the issue to reject them all. Drover does not propose them again.")
	describeCheckup(body, slices.DeleteFunc(slices.Clone(a.Checkup), func(seen job.Observation) bool { return seen.State == job.Mended }))
	body.Paragraph("<sub>Drafted by %s. Drover checked which cards each line cites, and leaves the merge to a person.</sub>", markdown.Code(a.Coder))
}
