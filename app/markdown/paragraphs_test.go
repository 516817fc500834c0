package markdown_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/drover/drover/app/markdown"
)

func TestParagraphsKeepTheirForm(t *testing.T) {
	for _, text := range []string{
		"## Why\n\nIt is **bold**, *slanted*, ***both*** and ~~gone~~, with `a  b`.",
		"| Flag | Default |\n| :-- | --: |\n| `a \\| b` | [3](https://a.example/b#L3)<br>or **none** |",
		"1. One\n   - a\n   - b\n2. Two\n   ```go\n   x := \"@sam\"\n\n   \treturn\n   ```",
		"> [!WARNING]\n> It is slow.\n>\n> - [x] Measured\n\n---\n\nSee <https://a.example/a_b_c>.",
		":tada: Done.",
	} {
		if got := markdown.Paragraphs(text); got != text {
			t.Errorf("%q\nis written as\n%q", text, got)
		}
	}
}

func TestAFoldedSectionIsUnfolded(t *testing.T) {
	got := markdown.Paragraphs("<details>\n<summary><b>Ask @sam now</b></summary>\n\nUse <details>.\n\n</details>\n\nEnd.")
	if want := "**Ask `@sam` now**\n\nUse \\<details>.\n\nEnd."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParagraphsActOnNothing(t *testing.T) {
	const issue = "https://github.com/acme/app/issues/1"
	for in, want := range map[string]string{
		"**@sam**, &#64;sam and \\@sam":                                          "**`@sam`**, `@sam` and `@sam`",
		"Fixes #1 and closes " + issue:                                           "Fixes `#1` and closes `" + issue + "`",
		"**Resolves:** [that](" + issue + ")":                                    "**Resolves:** that (`" + issue + "`)",
		"As in [that](" + issue + ")":                                            "As in [that](" + issue + ")",
		"Say\n/drover cancel\n\n- /lgtm":                                         "Say\n`/drover` cancel\n\n- `/lgtm`",
		"<!-- drover:status -->\nList<T>":                                        "\\<!-- drover:status -->\nList\\<T>",
		"Look!![a chart](https://a.example/b)":                                   "Look\\![a chart](https://a.example/b)",
		"[a](javascript:alert(1))":                                               "a (`javascript:alert(1)`)",
		"[https://a.example](https://b.example) [c][]\n\n[c]: https://c.example": "<https://b.example> [c](https://c.example)",
		"```suggestion\nx\n```\n```mermaid\nopen":                                "```\nx\n```\n\n```\nopen\n```",
		"Q | A\n--|--\nBug? | no | @sam":                                         "| Q | A |\n| --- | --- |\n| Bug? | no \\| `@sam` |",
		strings.Repeat(">", 30) + " deep":                                        "```\n" + strings.Repeat(">", 30) + " deep\n```",
	} {
		if got := markdown.Paragraphs(in); got != want {
			t.Errorf("%q\n got %q\nwant %q", in, got, want)
		}
	}
}

var (
	richTags    = strings.Fields("p blockquote code pre ul ol li h1 h2 h3 h4 h5 h6 hr br strong em del a input table thead tbody tr th td")
	commandLine = regexp.MustCompile(`(?m)^/drover`)
)

func staysInert(t *testing.T, input string) {
	t.Helper()
	written := markdown.Paragraphs(input)
	inert(t, input, written, richTags...)
	if !strings.Contains(written, "```") && commandLine.MatchString(written) {
		t.Fatalf("%q is written as %q", input, written)
	}
}

func TestAnyParagraphsStayInert(t *testing.T) {
	pieces := append([]string{
		"\n-|-\n", "\n---\n", "\n## ", "\n- [x] ", "\n> ", "\n**", "**\n", "\n  ", "\n```\n", "~~", "[a](", "](https://a.b/c)", " *ab*", "/drover", "<br>", "&#32;", "&#10;", "^", "\\|",
	}, fragments...)
	random := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		var input strings.Builder
		for range 1 + random.IntN(14) {
			input.WriteString(pieces[random.IntN(len(pieces))])
		}
		staysInert(t, input.String())
	}
}
