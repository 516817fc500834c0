package prompt

import (
	"strings"
	"testing"
)

func TestTheTemplateIsFoundWhereGitHubLooks(t *testing.T) {
	for files, want := range map[string]string{
		"README.md src/pull_request_template.md":                                     "",
		"docs/pull_request_template.md PULL_REQUEST_TEMPLATE":                        "PULL_REQUEST_TEMPLATE",
		"pull_request_template.md .github/Pull_Request_Template.MD":                  ".github/Pull_Request_Template.MD",
		"docs/PULL_REQUEST_TEMPLATE.txt":                                             "docs/PULL_REQUEST_TEMPLATE.txt",
		".github/PULL_REQUEST_TEMPLATE/only.md":                                      ".github/PULL_REQUEST_TEMPLATE/only.md",
		".github/PULL_REQUEST_TEMPLATE/a.md .github/PULL_REQUEST_TEMPLATE/b.md":      "",
		"pull_request_template/a.md pull_request_template/default.md":                "pull_request_template/default.md",
		".github/PULL_REQUEST_TEMPLATE/release.md docs/pull_request_template.md a.c": "docs/pull_request_template.md",
	} {
		if got := TemplatePath(strings.Fields(files)); got != want {
			t.Errorf("among %s: got %q, want %q", files, got, want)
		}
	}
}

func TestADescriptionFollowsTheTemplate(t *testing.T) {
	const (
		plain       = "\uFEFF## What\r\n<!-- Say. -->\r\n\r\n## Checklist\r\n- [ ] Tests\r\n"
		withSummary = "## Summary\n\n## Checklist\n- [ ] Tests"
		filled      = "## What\nA flag.\n## Checklist\n- [x] Tests"
	)
	for _, test := range []struct{ name, template, reply, want string }{
		{"as asked", plain, "Done.\n## Ledger\n- r1: done\n## Summary\n" + filled, filled},
		{"without the Summary heading", plain, "Done.\n" + filled + "\n## Commit message\nAdd a flag", filled},
		{"with words above it", plain, "## Summary\nIn short.\n" + filled, "In short.\n" + filled},
		{"one Summary for both", withSummary, "## Summary\nA flag.\n## Checklist\n- [x] Tests", "## Summary\nA flag.\n## Checklist\n- [x] Tests"},
		{"two Summary headings", withSummary, "## Summary\n## Summary\nA flag.\n## Checklist", "## Summary\nA flag.\n## Checklist"},
		{"ignored", plain, "## Summary\nA flag.", "## What\n\nA flag.\n\n\n\n## Checklist\n- [ ] Tests"},
		{"ignored, with a Summary", withSummary, "## Summary\nA flag.", "## Summary\n\nA flag.\n\n\n## Checklist\n- [ ] Tests"},
		{"only boxes", "- [ ] Tests", "## Summary\nA flag.\n* [X] tests", "A flag.\n* [X] tests"},
		{"only boxes, ignored", "- [ ] Tests", "## Summary\nA flag.", "A flag.\n\n- [ ] Tests"},
		{"only advice", "<!-- ## Thanks -->\nBe kind.", "## Summary\nA flag.", "A flag."},
		{"none", "", "## Summary\nA flag.\n## Notes\nNone.", "A flag."},
	} {
		template := ReadTemplate(test.template)
		reply := []string{"Let me look.", test.reply}
		got := template.Filled(reply)
		if got == "" {
			got = Summary(reply)
		}
		if got = template.Complete(got); got != test.want {
			t.Errorf("%s:\n got %q\nwant %q", test.name, got, test.want)
		}
	}
}

func TestARoundsNewDescriptionIsToldFromItsSummary(t *testing.T) {
	const form = "## Summary\nAll.\n## Checklist\n- [x] Tests"
	for reply, want := range map[string]string{
		"## Summary\nRound.": "",
		"## Summary\nRound.\n## New description\nAll.\n## Replies\n- c1: Done.": "All.",
		"## New description\nAll.\n## Summary\nRound.":                          "All.",
		"## Summary\nRound.\n## New description\n" + form:                       form,
		"## New Description:\n" + form + "\n## Summary\nRound.":                 form,
	} {
		got, rest := SplitDescription([]string{reply}, form)
		if got != want || Summary(rest) != "Round." {
			t.Errorf("%q gives the description %q and the summary %q", reply, got, Summary(rest))
		}
	}
}
