package prompt

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/drover/drover/app/job"
)

// RecordPath carries the issue's number, so that two plans cannot collide as they
// would on a running number.
func RecordPath(issue int, name string) string {
	return fmt.Sprintf("docs/decisions/issue-%d-%s.md", issue, name)
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Record writes a plan's nth decision in MADR form.
func Record(issue, n int, decision job.Decision) (path, text string) {
	var p page
	p.say("# %s", oneLine(decision.Title))
	p.heading("Context and Problem Statement")
	p.say("%s", strings.TrimSpace(decision.Context))
	p.list("Considered Options", decision.Options)
	p.heading("Decision Outcome")
	p.say("Chosen option: \"%s\", because %s", oneLine(decision.Chosen), strings.TrimSpace(decision.Because))
	if len(decision.Consequences) > 0 {
		p.say("### Consequences")
		p.rows(decision.Consequences)
	}
	p.heading("More Information")
	p.say("This decision is part of the plan for issue #%d.", issue)

	slug := fmt.Sprintf("%d-%.60s", n, notInSlug.ReplaceAllString(strings.ToLower(decision.Title), "-"))
	return RecordPath(issue, strings.TrimRight(strings.ReplaceAll(slug, "--", "-"), "-")), p.String()
}
