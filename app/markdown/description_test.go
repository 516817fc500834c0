package markdown_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/drover/drover/app/markdown"
)

func TestADescriptionKeepsTheFormOfItsTemplate(t *testing.T) {
	links := markdown.Links("- [ ] I read [the guide](https://acme.example/guide)\n- [ ] :bug: Fix\n<!-- [hint](https://acme.example/hint) -->")
	for in, want := range map[string]string{
		"## Why\r\nFixes #1, @sam.\r\n### How":                      "## Why\n\nFixes `#1`, `@sam`.\n\n### How",
		"* [x] Tests\n  + [ ] Docs for @sam":                        "- [x] Tests\n  - [ ] Docs for `@sam`",
		"<!-- say\nwhy -->\n**Why**:\nIt shows `<!-- x -->`.":       "**Why**:\nIt shows `<!-- x -->`.",
		"Why\n---\n<img src=x> ![a](b)":                             "Why\n---\n\n\\<img src=x> a (`b`)",
		"Q | A\n--|--\nBug? | `a|@sam` | yes":                       "| Q | A |\n| --- | --- |\n| Bug? | `a¦@sam` ¦ yes |",
		"- [x] I read [the guide](https://acme.example/guide), yes": "- [x] I read [the guide](https://acme.example/guide), yes",
		"![the guide](https://acme.example/guide)":                  "the guide (`https://acme.example/guide`)",
		"[hint](https://acme.example/hint)":                         "hint (`https://acme.example/hint`)",
		"Read **[the guide](https://acme.example/guide)**.":         "Read [the guide](https://acme.example/guide).",
		"> **Note:** ask @sam\n>\n> # a":                            "> Note: ask `@sam`\n>\n> \\# a",
		"- [x] :bug: Fix :tada:":                                    "- [x] :bug: Fix `:tada:`",
	} {
		if got := markdown.Description(in, links); got != want {
			t.Errorf("%q\n got %q\nwant %q", in, got, want)
		}
	}
}

func TestAnyDescriptionStaysText(t *testing.T) {
	pieces := append([]string{"\n-|-\n", "\n---\n", "\n## ", "\n- [x] ", "\n> ", "\n**", "**\n", "[guide](docs)", "[a](", " *ab*", ":bug:"}, fragments...)
	random := rand.New(rand.NewPCG(3, 4))
	for range 4000 {
		var input strings.Builder
		for range 1 + random.IntN(14) {
			input.WriteString(pieces[random.IntN(len(pieces))])
		}
		allowed := strings.Fields("p blockquote code pre ul ol li h1 h2 h3 hr strong input table thead tbody tr th td")
		if strings.Contains(input.String(), "[guide](docs)") {
			allowed = append(allowed, "a")
		}
		inert(t, input.String(), markdown.Description(input.String(), []string{"[guide](docs)", ":bug:"}), allowed...)
	}
}
