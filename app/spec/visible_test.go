package spec_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/drover/drover/app/spec"
)

var hiding = map[string]string{
	"a <!-- secret --> b":                            "a  b",
	"a\r\n<!--\r\nsecret\r\n\r\nsecret\r\n-->\r\nb":  "a\n\nb",
	"a\n\n<!-- secret\n\nsecret":                     "a\n\n",
	"a <!-- secret\nb":                               "a \nb",
	"a <!-- secret\n\nsecret --> b":                  "a  b",
	"> <!-- secret\n\nsecret --> secret":             "> ",
	"<!--\n```\nsecret\n```\n-->a":                   "a",
	"<div>\n`<!-- secret -->`\n</div>":               "<div>\n``\n</div>",
	"\\`<!-- secret -->`":                            "\\``",
	"`\u200b`<!-- secret -->``":                      "````",
	"a <!<!-- -->-- secret --> b":                    "a  b",
	"a <!\u200b-- secret --> b":                      "a  b",
	"a <?secret?><!SECRET x><![CDATA[secret]]> b":    "a  b",
	"a <secret words> b":                             "a  b",
	`a <b title="x > secret">b</b>`:                  "a <b>b</b>",
	`a <img alt="secret" src="u.png" id=secret>`:     `a <img src="u.png">`,
	"<div title=\"\n\nsecret\n\n\">":                 "",
	"a <video>secret</video> b":                      "a  b",
	"a\n\n[//]: # (secret)\n[x]: <> 'secret\nmore'":  "a\n\n\n",
	"[a][1]\n\n[1]: /u \"secret\"\n[1]: /secret":     "[a][1]\n\n[1]: /u\n",
	"[a][secret x]\n\n[secret x]: /u":                "[a]\n\n",
	"a[^1]\n\n[^1]: b\n\n[^2]: secret\n    secret":   "a[^1]\n\n[^1]: b\n\n",
	`[a](/u "secret") ![secret](/v) [](/secret)`:     "[a](/u) ![](/v) []()",
	"[a](<secret words>)":                            "[a]()",
	"```go secret\nx\n```":                           "```go\nx\n```",
	"|a|\n|-|\n|b|secret|":                           "|a|\n|-|\n|b|",
	"\ufeffa\u200b\u202eb\U000e0041\ufe0f\u3164\x1b": "ab",
	"a&#8203;&#x202E;&zwj;&shy;&#xE0041;b":           "ab",
	"a&#82&#8203;03;b&z\u200bwj;":                    "ab",
	"`a\u200bb`":                                     "`ab`",
}

func TestVisibleDropsWhatIsHidden(t *testing.T) {
	for text, want := range hiding {
		if got := spec.Visible(text); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestVisibleKeepsWhatIsShown(t *testing.T) {
	for _, text := range []string{
		"a `<!-- b -->` `&zwj;` `List<T>`",
		"```html\n<!-- a -->\n[//]: # (b)\n```",
		"- a\n\n      <!-- b -->",
		`a \<!-- b --> &lt;!-- c --&gt; &amp; 1 < 2`,
		"<details><summary>Log</summary>\n\na<br>\n</details>",
		"a <script>alert(1)</script>",
		"[a](https://example.com/x_(y)) <https://example.com> [b]\n\n[b]: /u",
		"| a | b |\n|---|---|\n| c | |\n| d |",
		"\tnaïve 日本語 مرحبا ✅",
	} {
		if got := spec.Visible(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestVisibleSettlesOnDeepNesting(t *testing.T) {
	text := strings.Repeat("&z", 50) + "\u200b" + strings.Repeat("wj;", 50)
	if got := spec.Visible(text); strings.Contains(got, "&zwj;") || spec.Visible(got) != got {
		t.Errorf("got %q", got)
	}
}

func TestVisibleLine(t *testing.T) {
	for title, want := range map[string]string{
		" Fix\u200b the\n\tparser <!-- secret --> ": "Fix the parser",
		"<!-- secret":                       "",
		"[bug]: List<T> drops `<!-- a -->`": "[bug]: List<T> drops `<!-- a -->`",
		"":                                  "",
	} {
		if got := spec.VisibleLine(title); got != want {
			t.Errorf("%q became %q, want %q", title, got, want)
		}
	}
}

func FuzzVisible(f *testing.F) {
	for text := range hiding {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, visible := range []func(string) string{spec.Visible, spec.VisibleLine} {
			shown := visible(text)
			if again := visible(shown); again != shown {
				t.Errorf("%q became %q, and then %q", text, shown, again)
			}
			if strings.ContainsFunc(shown, func(r rune) bool { return unicode.Is(unicode.Cf, r) }) {
				t.Errorf("%q has an invisible character", shown)
			}
		}
	})
}
