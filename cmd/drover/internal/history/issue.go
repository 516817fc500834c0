package history

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// maxBody leaves room below GitHub's limit for the criteria and files that a policy may require.
const maxBody = spec.MaxChars / 2

var (
	mergeSubject = regexp.MustCompile(`(?i)^merged? (pull request|pr \d|(remote-tracking )?branch|tag|commit|[0-9a-f]{7,40} into)`)
	pullNumber   = regexp.MustCompile(`\s*\([#!]\d+\)$`)
	// paperwork matches the lines that are written only once a change exists.
	paperwork = regexp.MustCompile(`(?im)^[ \t]*(([\w-]+-by|change-id|reviewed-on|pr-url|git-svn-id):.*|\(cherry picked from .*|see merge request .*|-{9}|# conflicts:|#\t.*)$`)
	// reference matches the numbers of another GitHub's issues, for which a card here could wait.
	reference  = regexp.MustCompile(`(?i)(?:(?:\b[\w-]+/[\w.-]+#|\B#|\bgh-)|https?://[^\s/]+/[\w-]+/[\w.-]+/(?:issues|pull)/)(\d+)\b`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

// Issue words the request that the commit answers, from its message alone.
func (c Commit) Issue() (title, body string) {
	title, body = split(c.Message)
	if len(c.Merged) > 0 && mergeSubject.MatchString(title) {
		title, body = split(body)
	}
	// What a merge is for is told by the commits that it brings in.
	if title == "" || body == "" && len(c.Merged) > 0 {
		told, more := split(strings.Join(c.Merged, "\n\n"))
		if title == "" || title == told {
			title = told
			body = more
		} else {
			body = told + "\n\n" + more
		}
	}
	if title == "" && len(c.Changes) > 0 {
		title = "Change " + c.Changes[0].Path
	}
	title = cmp.Or(spec.VisibleLine(title), "Make a change")
	return markdown.Cut(title, job.MaxTitle), markdown.Cut(strings.TrimSpace(body), maxBody)
}

// split gives the first line of a message, and the rest.
func split(message string) (subject, body string) {
	message = strings.ReplaceAll(message, "\r\n", "\n")
	subject, body, _ = strings.Cut(strings.TrimSpace(message), "\n")
	subject = pullNumber.ReplaceAllString(strings.TrimSpace(subject), "")
	body = blankLines.ReplaceAllString(paperwork.ReplaceAllString(body, ""), "\n\n")
	return reference.ReplaceAllString(subject, "issue $1"), strings.TrimSpace(reference.ReplaceAllString(body, "issue $1"))
}
