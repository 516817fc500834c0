// Package message words the commits that a runner makes.
package message

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// Writer words the commits of one job.
type Writer struct {
	Order job.Order
	Bot   job.Identity
	Style Style
}

// Message is the job's commit message: what the coder wrote, oldest first, or
// Drover's own words if it wrote nothing.
func (w Writer) Message(written ...string) string {
	var texts []string
	for _, text := range written {
		text = clean(autosquash.ReplaceAllString(text, ""))
		if text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if texts == nil {
		texts = []string{w.ownSubject()}
	}
	text := job.Inert(process.First(strings.Join(texts, "\n\n"), job.MaxMessage/2))
	return w.withTrailers(text)
}

// autosquash matches a subject that only asks git to fold its commit into another.
var autosquash = regexp.MustCompile(`^(fixup|squash|amend)! .*`)

// clean tidies a message as `git commit` would.
func clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

var trailerLine = regexp.MustCompile(`^[A-Za-z][\w-]*: \S`)

// withTrailers names the issue without a closing keyword: the service closes an
// issue itself, once its pull request has merged.
func (w Writer) withTrailers(text string) string {
	key := "Issue"
	if w.Order.Guest != nil {
		key = "Pull-request"
	}
	trailers := []string{fmt.Sprintf("%s: #%d", key, w.Order.Brief.Issue)}
	if approver := w.Order.Approver; approver.Email != "" {
		trailers = append(trailers, trailer("Co-authored-by", approver))
	}
	signoff := trailer("Signed-off-by", w.Bot)
	if w.signsOff() || strings.Contains(text, signoff) {
		trailers = append(trailers, signoff)
	}

	// A sign-off is a person's own statement, which nobody can make for them.
	lines := strings.Split(text, "\n")
	body := slices.DeleteFunc(lines[1:], func(line string) bool { return signoffLine.MatchString(line) || slices.Contains(trailers, line) })
	text = blankLines.ReplaceAllString(strings.TrimSpace(lines[0]+"\n"+strings.Join(body, "\n")), "\n\n")

	separator := "\n\n"
	if at := strings.LastIndex(text, "\n\n"); at >= 0 && areTrailers(text[at+2:]) {
		separator = "\n"
	}
	return text + separator + strings.Join(trailers, "\n") + "\n"
}

var blankLines = regexp.MustCompile(`\n{3,}`)

func areTrailers(paragraph string) bool {
	return !slices.ContainsFunc(strings.Split(paragraph, "\n"), func(line string) bool { return !trailerLine.MatchString(line) })
}

func trailer(key string, who job.Identity) string {
	return fmt.Sprintf("%s: %s <%s>", key, who.Name, who.Email)
}

func (w Writer) signsOff() bool {
	return w.Order.Signoff == job.SignoffAlways || w.Order.Signoff == job.SignoffAuto && w.Style.SignsOff
}

// Subject is the first line of a message.
func Subject(message string) string {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return strings.TrimSpace(subject)
}
