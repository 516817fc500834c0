package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// maxDraft is the most text that a coder may draft for one issue.
//
//drover:limit planning bytes
const maxDraft = 8000

// Draft is an issue's text as a coder proposes it.
type Draft struct {
	Spec     string   `json:"spec" doc:"What should change and why."`
	Criteria []string `json:"criteria" doc:"What must be true when it is done."`
	Files    []File   `json:"files" doc:"The files to change."`
}

// File is a path that a Draft expects to change.
type File struct {
	Path string `json:"path" doc:"The path from the repository's root."`
	New  bool   `json:"new,omitempty" doc:"The base does not have it yet."`
}

// Text is the draft as an issue's body, in which the coder's words stay words.
func (d Draft) Text() string {
	blocks := []string{markdown.IssueBody(d.Spec)}
	var criteria, files []string
	for _, criterion := range d.Criteria {
		criteria = append(criteria, "- "+markdown.Text(criterion))
	}
	for _, file := range d.Files {
		row := "- " + markdown.Code(file.Path)
		if file.New {
			row += " (new)"
		}
		files = append(files, row)
	}
	if criteria != nil {
		blocks = append(blocks, "## Acceptance criteria\n"+strings.Join(criteria, "\n"))
	}
	if files != nil {
		blocks = append(blocks, "## Files to modify\n"+strings.Join(files, "\n"))
	}
	return strings.TrimSpace(strings.Join(blocks, "\n\n"))
}

// Problems is the Ready gate's verdict on Text, for all that needs no
// repository. A maxFiles of zero is no limit.
func (d Draft) Problems(maxFiles int) (problems []string) {
	text := d.Text()
	if len(text) > maxDraft {
		return []string{fmt.Sprintf("The text is longer than %d bytes.", maxDraft)}
	}
	issue := spec.Parse(text)
	for _, problem := range issue.Problems([]spec.Part{spec.PartSpec, spec.PartCriteria, spec.PartFiles}) {
		problems = append(problems, problem.What)
	}
	samePath := func(read spec.File, meant File) bool { return read.Path == meant.Path }
	switch {
	case problems != nil:
	case len(issue.Criteria) != len(d.Criteria) || !slices.EqualFunc(issue.Files, d.Files, samePath):
		problems = append(problems, "Give each criterion once and each file once, by its plain path from the root, and list neither in the spec.")
	case maxFiles > 0 && len(d.Files) > maxFiles:
		problems = append(problems, fmt.Sprintf("It lists %d files, and the limit is %d.", len(d.Files), maxFiles))
	}
	return problems
}

// MaxDeliverable is the size of a task's deliverable. A longer one is refused, never cut.
//
//drover:limit planning bytes
const MaxDeliverable = 30_000

// Deliverable is what can be seen of a text, which is all that is delivered.
// Its author has had no preview, so what only looks like HTML is kept.
func Deliverable(text string) string {
	return strings.TrimSpace(spec.Visible(spec.EscapeUnknownTags(text)))
}

// CheckDeliverable refuses a text that costs too much to read.
func CheckDeliverable(text string) error { return spec.Check(text) }
