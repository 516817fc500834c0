package coder

import (
	"regexp"
	"strings"
)

// listed returns the items under the last such heading: the issue's own text
// comes earlier.
func listed(prompt, heading string) []string {
	var items []string
	listing := false
	for line := range strings.Lines(prompt) {
		line = strings.TrimRight(line, " \r\n")
		if item, ok := strings.CutPrefix(line, "- "); ok && listing {
			items = append(items, item)
		} else if line == heading {
			items, listing = nil, true
		} else if strings.HasPrefix(line, "#") {
			listing = false
		}
	}
	return items
}

var (
	reviewRequest = regexp.MustCompile(`(?m)^## Review\n\n(Review the work|Your verdict)`)
	followUp      = regexp.MustCompile(`^## (Red gate|Tests that pass anyway|Open requirements|Missing ledger|Missing criteria|Missing replies|Refused)\n|^Answer with the word`)
	commentID     = regexp.MustCompile(`(?m)^### Comment (c[0-9]+)`)
)

func asksForReview(prompt string) bool { return reviewRequest.MatchString(prompt) }

func isFollowUp(prompt string) bool { return followUp.MatchString(prompt) }

// ledger reports every requirement done, if the prompt asks for a ledger.
func ledger(prompt string) string {
	if !strings.Contains(prompt, "`## Ledger`") {
		return ""
	}
	var rows strings.Builder
	for _, requirement := range listed(prompt, "## Requirements") {
		id, _, _ := strings.Cut(requirement, ":")
		rows.WriteString("- " + id + ": done\n")
	}
	return "## Ledger\n\n" + rows.String() + "\n"
}

// criteria states what the scripted coder works to, if the prompt asks for that.
func criteria(prompt string) string {
	if !strings.Contains(prompt, "`## Criteria`") {
		return ""
	}
	return "## Criteria\n\n- The scripted coder's change is harmless, and leaves the gate green.\n\n"
}

func replies(prompt string) string {
	var rows strings.Builder
	for _, match := range commentID.FindAllStringSubmatch(prompt, -1) {
		rows.WriteString("- " + match[1] + ": done — The scripted coder has read this, and made a harmless change.\n")
	}
	if rows.Len() == 0 {
		return ""
	}
	return "## Replies\n\n" + rows.String() + "\n"
}
