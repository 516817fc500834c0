package prompt

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/solve"
)

// File is the whole text of one file.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type rewrite struct {
	Files []File `json:"files"`
}

// Fusion asks a model without tools to rewrite some of these files.
func (t Task) Fusion(request solve.Request, files []File) string {
	var p page
	p.feedback(t.Order.Feedback)
	p.failures(request)
	p.heading("Rewrite the files")
	p.say("Implement issue #%d of %s, drawing on what is right in each earlier try. You have no tools. %s", t.Order.Brief.Issue, t.Repo, unattended)
	t.Resumed = false // It could not run the commands that this would suggest.
	t.describe(&p)
	p.heading("The files as they are")
	var shown strings.Builder
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(rewrite{files}) // Text into memory cannot fail.
	p.say("```json\n%s```", shown.String())
	t.recentSubjects(&p)
	account := ledgerRule
	if len(t.Order.Brief.Requirements) == 0 {
		account = readingRule
	}
	p.list("How to work", []string{
		"Make this command pass, without weakening what it checks: " + t.Gate,
		"Begin your reply with JSON of the same form, in a code block, with the whole new content of each file that you change. You can change no other file.",
		account,
		"Give a commit message for the whole work, in the repository's style, " + messageSection + ".",
		"End with a section headed `## Summary` that tells a reviewer what the whole work does and why.",
	})
	return p.String()
}

// shortFile is the size above which a file that fusion has halved counts as abridged, not rewritten. That answer is sent
// back.
//
//drover:limit coders bytes
const shortFile = 500

// ReadRewrite returns the new content of some of the files that were shown.
func ReadRewrite(messages []string, shown []File) ([]File, error) {
	answer, err := readJSON[rewrite](messages, "files")
	if err != nil {
		return nil, err
	}
	var problems []error
	changes := false
	for i, file := range answer.Files {
		at := slices.IndexFunc(shown, func(old File) bool { return old.Path == path.Clean(file.Path) })
		if at < 0 {
			problems = append(problems, fmt.Errorf("%.200q is not one of the files that you may change", file.Path))
			continue
		}
		old := shown[at]
		if len(old.Content) > shortFile && len(file.Content) < len(old.Content)/2 {
			problems = append(problems, fmt.Errorf("%q has lost more than half of its text; give all of it", old.Path))
		}
		answer.Files[i].Path, changes = old.Path, changes || file.Content != old.Content
	}
	if problems == nil && !changes {
		return nil, errors.New("it changes no file")
	}
	return answer.Files, errors.Join(problems...)
}
