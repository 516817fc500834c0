package prompt

import (
	"strings"

	"github.com/drover/drover/app/job"
)

// BrokenTests stands for the tests' output of a candidate that passes only because it has changed them.
func BrokenTests(old job.OldTests) string {
	return old.Output + "\n\ndrover: This is with the base's " + strings.Join(old.Files, ", ") +
		", which the work has changed. Keep them passing as they were, unless the issue asks for what they forbid."
}

// IdleTests tells a coder that its tests pass without the rest of its work.
func IdleTests(files []string) string {
	var p page
	p.heading("Tests that pass anyway")
	p.say("The gate passes with these tests on the base, without the rest of your work:")
	for _, file := range files {
		p.quote(file)
	}
	p.say("If the work changes behaviour, add a test that fails without it. If it does not, as in a refactoring, change nothing. " +
		"You are asked only once, and the reviewer is told either way.")
	p.say("If your summary is no longer true, end with a new `## Summary` of the whole work, in the same form.")
	return p.String()
}
