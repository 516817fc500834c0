package prompt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

const deliverableRule = "End your reply with the heading `## Deliverable`, followed by the whole result as Markdown, or by its address. " +
	"All after that heading is posted on the issue, and nothing else of your work is kept."

// Deliver asks for a task's deliverable.
func (t Task) Deliver() string {
	var p page
	p.feedback(t.Order.Feedback)
	p.heading("Task")
	p.say("Do the task in issue #%d of %s, whose files are in the current directory. Its result is a text, not a change: your edits are discarded. %s",
		t.Order.Brief.Issue, t.Repo, t.conduct())
	t.describe(&p)
	rules := []string{"Say only what you have confirmed, and how."}
	if len(t.Order.Brief.Requirements) > 0 {
		rules = append(rules, ledgerRule+" Put it before the deliverable.")
	}
	p.list("How to work", append(rules, deliverableRule))
	return p.String()
}

// MalformedDeliverable asks for it once more.
func MalformedDeliverable(why error) string {
	var p page
	p.heading("Malformed answer")
	p.say("Your deliverable could not be taken: %v. %s", why, deliverableRule)
	return p.String()
}

var deliverableHeading = finalHeading("deliverable")

// finalHeading matches a heading of any level, or a bold line.
func finalHeading(title string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^(#{1,6}[ \t]+[^\pL\d\n]*|\*\*)` + title + `[*_: \t]*\r?$`)
}

// ReadDeliverable takes all after the heading, since a report has headings of its own.
func ReadDeliverable(messages []string) (string, error) {
	return readAfter(deliverableHeading, messages)
}

func readAfter(heading *regexp.Regexp, messages []string) (string, error) {
	for _, message := range slices.Backward(messages) {
		at := heading.FindStringIndex(message)
		if at == nil {
			continue
		}
		text := strings.TrimSpace(strings.ReplaceAll(message[at[1]:], "\r\n", "\n"))
		if len(text) > job.MaxDeliverable {
			return "", fmt.Errorf("it is longer than %d bytes", job.MaxDeliverable)
		}
		if err := job.CheckDeliverable(text); err != nil {
			return "", err
		}
		if job.Deliverable(text) == "" {
			return "", errors.New("it is empty")
		}
		return text, nil
	}
	return "", errors.New("the heading is missing")
}
