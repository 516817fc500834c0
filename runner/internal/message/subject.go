package message

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// maxConventional leaves room for " (#1234)" within commitlint's 100 characters.
const maxConventional = 90

// ownSubject is for a commit that no coder has worded.
func (w Writer) ownSubject() string {
	order := w.Order
	title := cmp.Or(strings.Join(strings.Fields(clean(order.Brief.Title)), " "), fmt.Sprint("Build issue ", order.Brief.Issue))
	switch {
	case order.Kind.MergesBase(), order.Kind == job.Verify:
		return "Merge " + order.Base + " into " + order.Branch
	case order.Kind == job.Plan:
		return w.inStyle("docs", "Record the decisions for: "+title)
	case !order.Kind.Fixes():
		return w.inStyle("chore", title)
	}
	subject := "Address review feedback"
	if len(order.Feedback.Checks) > 0 {
		subject = "Fix the failing checks"
	}
	// A round is of the same type and scope as the change that it mends.
	if match := conventional.FindStringSubmatch(cmp.Or(order.Title, title)); match != nil {
		return withType(match[1], subject)
	}
	return w.inStyle("chore", subject)
}

// inStyle gives a subject a type where the repository wants one and it has none.
func (w Writer) inStyle(commitType, subject string) string {
	if !w.Style.Conventional || conventional.MatchString(subject) {
		return subject
	}
	return withType(commitType, subject)
}

// withType keeps to commitlint's usual rules: no capital first, no full stop last.
func withType(commitType, subject string) string {
	start := strings.IndexFunc(subject, unicode.IsLetter)
	first, rest, _ := strings.Cut(subject[max(start, 0):], " ")
	subject = commitType + ": " + subject[:max(start, 0)] + strings.ToLower(first) + " " + rest
	return markdown.Cut(strings.TrimRight(subject, ". "), maxConventional)
}
