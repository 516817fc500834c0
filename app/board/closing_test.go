package board_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestTheIssueIsNamedWhereTheTemplateAsksForIt(t *testing.T) {
	for summary, want := range map[string]string{
		"Did it.": "Closes #1.\n\n## Summary\n\nDid it.",
		"## What\nIt.\n\nFixes # (issue)\n\n## Tests\nRan.": "## What\n\nIt.\n\nCloses #1.\n\n## Tests\n\nRan.",
		"It.\r\n\r\nResolves: #<!-- number -->\r\n":         "## Summary\n\nIt.\n\nCloses #1.",
		"Fixes #1\n\nIt.": "Closes #1.\n\n## Summary\n\nIt.",
		"## What\nIt.\n## Related Issue\n<!-- link -->\n\n## Tests\nRan.": "## What\n\nIt.\n\n## Related Issue\n\nCloses #1.\n\n## Tests\n\nRan.",
		"## What\nIt.\n### Which issue(s) this PR fixes:":                 "## What\n\nIt.\n\n### Which issue(s) this PR fixes:\n\nCloses #1.",
		"## Related issues\nNone.":                                        "Closes #1.\n\n## Related issues\n\nNone.",
		"## What\nIt.\n## Known issues":                                   "Closes #1.\n\n## What\n\nIt.\n\n## Known issues",
		"## What\nFixes #7":                                               "Closes #1.\n\n## What\n\nFixes `#7`",
		"## What\n```\nFixes #1\n```":                                     "Closes #1.\n\n## What\n\n```\nFixes issue #1\n```",
	} {
		b := built(t, "proof: false\n", func(r *job.Result) { r.Summary = summary })
		got, _, _ := strings.Cut(b.pull().Body, "\n\n## Requirements")
		if got != want {
			t.Errorf("%q\n got %q\nwant %q", summary, got, want)
		}
	}
}
