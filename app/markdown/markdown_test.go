package markdown_test

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/drover/drover/app/markdown"
)

func TestExamples(t *testing.T) {
	for _, test := range []struct {
		write    func(string) string
		in, want string
	}{
		{markdown.Text, "Plain prose (with max_retries), a < b & 2 * 3 > $5: fine!", "Plain prose (with max_retries), a < b & 2 * 3 > $5: fine!"},
		{markdown.Text, "two\r\n  lines", "two lines"},
		{markdown.Command, "initdb db\r\npostgres\r\n", "`initdb db ↵ postgres`"},
		{markdown.Text, "Fixes #12, closes acme/lib#3 and GH-4.", "Fixes `#12`, closes `acme/lib#3` and `GH-4`."},
		{markdown.Text, "ask @sam (@acme/team) :tada:", "ask `@sam` (`@acme/team`) `:tada:`"},
		{markdown.Text, "see https://example.com/a_b.", "see `https://example.com/a_b`."},
		{markdown.Text, "keep `a*b` but not ` this", "keep `a*b` but not \\` this"},
		{markdown.Text, "<b>*x*</b> ![a](b) &amp; $x$", `\<b>\*x\*\</b> !\[a\](b) \&amp; \$x\$`},
		{markdown.Spanned, "Format **/*.go, `*.ts` and max_retries (not __init__.py).", "Format `**/*.go`, `*.ts` and max_retries (not `__init__.py`)."},
		{markdown.Spanned, "--locked goes in app/[id].tsx - or $HOME", "`--locked` goes in `app/[id].tsx` - or `$HOME`"},
		{markdown.Text, "# title", `\# title`},
		{markdown.Text, "1. one", `1\. one`},
		{markdown.IssueBody, "See [the docs](https://a.example/b) ([#12](https://a.example/12)).", "See the docs (`https://a.example/b`) (`#12` (`https://a.example/12`))."},
		{markdown.IssueBody, "In [`a.go`](/work/tree/a.go:12) and [b.go](b.go).", "In `a.go` and `b.go`."},
		{markdown.IssueBody, "- **`a.go`**: has **2 new `flags`** (**not** *old*, _yet_).", "- `a.go`: has 2 new `flags` (not old, yet)."},
		{markdown.IssueBody, "`[a](b) *c*` on[key](x) *p and *q __init__ src/**/a/**", "`[a](b) *c*` onkey (`x`) \\*p and \\*q \\_\\_init\\_\\_ src/\\*\\*/a/\\*\\*"},
		{markdown.Code, "go test\n./...", "`go test ./...`"},
		{markdown.Code, "`a`", "`` `a` ``"},
		{markdown.Code, " ", ""},
		{markdown.Block, "\x1b[31mFAIL\x1b[0m\x00\r\n\x1b]0;title\a```\n", "````\nFAIL\n```\n````"},
		{
			markdown.IssueBody,
			"## Summary\nAdded **the flag** for @sam.\n\n\n* one\n     * `**two**`\n1) three\n\n```go\nx := \"@sam\"\n```\nRun:\n\n    make\n~~~mermaid\nopen",
			"Summary\n\nAdded the flag for `@sam`.\n\n- one\n  - `**two**`\n\n1. three\n\n```go\nx := \"@sam\"\n```\n\nRun:\n\n```\nmake\n```\n\n```\nopen\n```",
		},
	} {
		if got := test.write(test.in); got != test.want {
			t.Errorf("%q\n got %q\nwant %q", test.in, got, test.want)
		}
	}
}

func TestCut(t *testing.T) {
	for limit, want := range map[int]string{-1: "", 2: "", 3: "…", 5: "a…", 6: "aé…", 8: "aéé…", 9: "aéééé"} {
		if got := markdown.Cut("aéééé", limit); got != want {
			t.Errorf("Cut to %d = %q, want %q", limit, got, want)
		}
	}
}

var fragments = []string{
	" ", " ", " ", "\n", "\n", "\n\n", "\r", "\t", "    ", "a", "b", "é", "1", "`", "`", "``", "```", "~~~", "~", "*", "**", "_", "__",
	"\\", "[", "]", "(", ")", "!", "<", ">", "<b>", "<!--", "-->", "&", "&#64;", "&commat;", ";", "#", "# ", "#12", "@", "@sam", "GH-",
	"- ", "-", "+ ", "1. ", "2) ", "=", "---", "|", ":", ":-", "[ ] ", "[^1]", "[x]: y", "https://a.b/c", "www.", "a.co", ".", "$", "\"",
	"\x1b[1m", "\x00", "\u202e", "\xff", strings.Repeat("`", 40),
}

var (
	// GitHub looks for email addresses only after it has found the code spans, and active covers those.
	linkify = extension.NewLinkify(extension.WithLinkifyEmailRegexp(regexp.MustCompile(`^\b\B`)))
	gfm     = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, linkify, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	tags    = regexp.MustCompile(`</?([^\s>]+)[^>]*>`)
	code    = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>|<a href="[^"]*">http[^<]*</a>|<a [^>]*>`)
	active  = regexp.MustCompile(`(?i)@\w|#\d|gh-\d|://`)
)

// inert checks that source, between two paragraphs of Drover's own, renders as
// only the allowed tags with nothing live outside code. It returns its text.
func inert(t *testing.T, input, source string, allowed ...string) string {
	t.Helper()
	var page bytes.Buffer
	if err := gfm.Convert([]byte("before\n\n"+source+"\n\nafter"), &page); err != nil {
		t.Fatal(err)
	}
	body, opens := strings.CutPrefix(page.String(), "<p>before</p>\n")
	body, closes := strings.CutSuffix(body, "<p>after</p>\n")
	foreign := slices.ContainsFunc(tags.FindAllStringSubmatch(body, -1), func(tag []string) bool { return !slices.Contains(allowed, tag[1]) })
	if !opens || !closes || foreign || active.MatchString(html.UnescapeString(code.ReplaceAllString(body, " "))) {
		t.Fatalf("%q\nwritten as %q\nrenders as %q", input, source, page.String())
	}
	return html.UnescapeString(tags.ReplaceAllString(body, ""))
}

func staysText(t *testing.T, input string) {
	t.Helper()
	// Backticks become code spans, and white space is squeezed.
	essence := strings.NewReplacer("`", "", " ", "", "\t", "", "\n", "").Replace
	want := inert(t, input, markdown.Block(input), "pre", "code")
	for _, source := range []string{markdown.Text(input), markdown.Text(markdown.Spanned(input)), markdown.Code(input)} {
		if got := inert(t, input, source, "p", "code"); essence(got) != essence(want) {
			t.Fatalf("%q\nwritten as %q\nreads %q, want %q", input, source, got, want)
		}
	}
	inert(t, input, "- "+markdown.Text(input)+" and "+markdown.Text(input), "ul", "li", "code")
	inert(t, input, markdown.IssueBody(input), strings.Fields("p code pre ul ol li blockquote hr table thead tbody tr th td")...)
}

func TestAnyTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var input strings.Builder
		for range 1 + random.IntN(14) {
			input.WriteString(fragments[random.IntN(len(fragments))])
		}
		staysText(t, input.String())
	}
}
