package markdown_test

import (
	"testing"

	"github.com/drover/drover/app/markdown"
)

func TestADescriptionKeepsTheFormOfItsTemplate(t *testing.T) {
	links := markdown.Links("- [ ] I read [the guide](../guide.md)\n- [ ] :bug: Fix\n<!-- [hint](hint.md) -->")
	for in, want := range map[string]string{
		"## Why\r\nFixes #1, @sam.\r\n### How":                "## Why\n\nFixes `#1`, `@sam`.\n\n### How",
		"* [x] Tests\n  + [ ] Docs for @sam":                  "- [x] Tests\n  - [ ] Docs for `@sam`",
		"<!-- say\nwhy -->\n**Why**:\nIt shows `<!-- x -->`.": "**Why**:\nIt shows `<!-- x -->`.",
		"- [x] I read [the guide](../guide.md), yes":          "- [x] I read [the guide](../guide.md), yes",
		"[hint](hint.md)":                                     "hint (`hint.md`)",
		"- [x] :bug: Fix":                                     "- [x] :bug: Fix",
	} {
		if got := markdown.Description(in, links); got != want {
			t.Errorf("%q\n got %q\nwant %q", in, got, want)
		}
	}
}
