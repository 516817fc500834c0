package prompt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

const (
	// maxDiff is the largest diff in a prompt. Of a larger one the coder gets the summary, and the command that shows it.
	//
	//drover:limit prompts bytes
	maxDiff     = 100 << 10
	maxFindings = 50

	verdictRule = "End your reply with your verdict, as JSON in a code block: " +
		`{"findings": [{"severity": "major", "path": "file", "line": 1, "message": "what is wrong, and why"}]}. ` +
		"The severity is blocker, major or minor. An empty list means that the work is clean."
)

// Review asks for a verdict on the work that has this diff against fork.
func (t Task) Review(fork job.SHA, diff string) string {
	var p page
	p.feedback(t.Order.Feedback)
	p.heading("Review")
	if t.Order.ReadsThroughGit() {
		p.say("Review the work below, which is %s. You cannot change any file. %s", t.pullRequest(), unattended)
		t.describe(&p)
		p.proposedChange(t.Order, Code{Fork: fork, Diff: diff})
	} else {
		p.say("Review the work in the current directory, which is %s. Change nothing: your edits are discarded. %s",
			t.pullRequest(), unattended)
		t.describe(&p)
		p.heading("Diff")
		p.diff(diff, maxDiff, fork, "HEAD")
	}
	p.list("How to judge", []string{
		"Check all that the issue and its thread ask for against the code, and look for bugs, security holes and missing tests in what was changed.",
		"Report only what you have confirmed in the files. Report an earlier finding again only if it still holds.",
		"A blocker or a major finding sends the work back. Matters of taste are minor.",
		verdictRule,
	})
	return p.String()
}

// ReviewOnce asks for the review that a person wants, of the work that has this diff against fork.
func (t Task) ReviewOnce(fork job.SHA, diff string) string {
	var p page
	p.heading("Review")
	p.say("Review the work below, which is %s. A maintainer has asked for that. You cannot change any file. %s", t.pullRequest(), unattended)
	for _, wish := range t.Order.Feedback.Comments {
		p.say("### %s adds", oneLine(wish.Author))
		p.quote(wish.Body)
	}
	p.topic(t.Order)
	p.proposedChange(t.Order, Code{Fork: fork, Diff: diff})
	p.list("How to judge", []string{
		"Look for bugs, security holes and missing tests in what was changed, and check that it does what its text says.",
		"Report only what you have confirmed in the files. Nothing is installed, and there is no network. Matters of taste are minor.",
		"Each finding is posted for the author at its line. Count that in the file's new version, and choose one that the diff shows.",
		"Before your verdict, say in a few sentences under the heading `## Summary` what you make of the change.",
		verdictRule,
	})
	return p.String()
}

// MalformedVerdict asks for a review's verdict once more.
func MalformedVerdict(why error) string {
	var p page
	p.heading("Review")
	p.say("Your verdict could not be read: %v. %s", why, verdictRule)
	return p.String()
}

var verdictStart = regexp.MustCompile("(?m)^(```\\w*\\s*)?\\{\\s*\"findings\"")

// WithoutVerdict cuts the JSON off a reviewer's summary, which is for people.
func WithoutVerdict(summary string) string {
	return strings.TrimSpace(verdictStart.Split(summary, 2)[0])
}

// ReadVerdict returns the findings of a review, the serious ones first. Only an
// explicit, empty list is a clean one.
func ReadVerdict(messages []string) ([]job.Finding, error) {
	verdict, err := readJSON[struct {
		Findings []job.Finding `json:"findings"`
	}](messages, "findings")
	if err != nil {
		return nil, err
	}
	if verdict.Findings == nil {
		return nil, errors.New("findings must be a list")
	}
	var serious, minor []job.Finding
	for _, f := range verdict.Findings {
		f.Severity = job.Severity(strings.ToLower(strings.TrimSpace(string(f.Severity))))
		f.Message, f.Line = process.First(strings.TrimSpace(f.Message), maxRemark), max(f.Line, 0)
		f.Path = process.First(strings.TrimPrefix(f.Path, "./"), maxRemark)
		switch {
		case f.Message == "":
			return nil, errors.New("a finding has no message")
		case f.Serious():
			serious = append(serious, f)
		case f.Severity == job.Minor:
			minor = append(minor, f)
		default:
			return nil, fmt.Errorf("%.40q is no severity", f.Severity)
		}
	}
	all := slices.Concat(serious, minor)
	return all[:min(len(all), maxFindings)], nil
}
