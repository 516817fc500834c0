package chore

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/drover/drover/app/job"
)

const (
	instructionsPath = "AGENTS.md"
	lessonsHeading   = "## Lessons from earlier work\n"
)

// Teach proposes the lessons that the base's AGENTS.md lacks. It knows one by its
// words, or by its mark if a person has reworded it.
func Teach(base fs.FS, lessons []job.Lesson, ignores Ignores) (*Proposal, error) {
	known, err := fs.ReadFile(base, instructionsPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p, more := &Proposal{}, addition{path: instructionsPath, heading: lessonsHeading}
	var fresh []job.Lesson
	for _, lesson := range lessons {
		mark := fmt.Sprintf("<!-- drover:%s -->", lesson.ID)
		if text := folded(string(known)); strings.Contains(text, mark) || strings.Contains(text, folded(lesson.Text)) {
			p.observe(string(lesson.ID), job.Sound, "`%s` has this lesson.", instructionsPath)
		} else {
			fresh, more.lines = append(fresh, lesson), append(more.lines, "- "+lesson.Text+" "+mark)
		}
	}
	if fresh != nil && p.add("Lessons", more, ignores) {
		for _, lesson := range fresh {
			p.observe(string(lesson.ID), job.Mended, "%s", lesson.Text)
		}
	}
	return p, nil
}

func folded(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
