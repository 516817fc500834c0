package coder

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
)

var wordsAsked = regexp.MustCompile(`(?m)^## (Task\n\nDo the task|Someone asks\n|Refine\n|Decompose\n|Objections\n|Outline to judge\n)`)

// inWords answers a prompt that asks for no edit, and is empty for any other.
func inWords(prompt string) string {
	const spec = "The scripted coder, which stands in for a model, wrote this."
	mark := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(prompt)))
	draft := func(name string) string {
		return fmt.Sprintf(`"spec": %q, "criteria": ["The project shall have the %s note."], "files": [{"path": "notes/%[2]s-%s.md", "new": true}]`, spec, name, mark)
	}
	var answer string
	switch asked := wordsAsked.FindString(prompt); {
	case asked == "":
		return ""
	case strings.HasPrefix(asked, "## Task"):
		return "## Deliverable\n\n" + spec + " It has not done the task (" + mark + ")."
	case asked == "## Someone asks\n":
		return "## Answer\n\n" + spec + " It has not read the code."
	case asked == "## Refine\n":
		answer = "{" + draft("drafted") + "}"
	case asked == "## Outline to judge\n":
		answer = `{"objections": []}`
	default:
		answer = fmt.Sprintf(`{"summary": %q,
"decisions": [{"title": "Keep notes as Markdown", "context": %[1]q, "options": ["Markdown", "Plain text"], "chosen": "Markdown", "because": "GitHub shows it.", "consequences": ["Good, because links work."]}],
"epics": [{"title": "Notes", "summary": %[1]q, "milestones": [{"title": "Two notes", "summary": %[1]q, "features": [
{"id": "f1", "title": "Add the first note", %s, "depends_on": []},
{"id": "f2", "title": "Add the second note", %s, "depends_on": ["f1"]}]}]}]}`, spec, draft("first"), draft("second"))
	}
	return "```json\n" + answer + "\n```"
}
