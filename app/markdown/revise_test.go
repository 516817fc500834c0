package markdown_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/drover/drover/app/markdown"
)

func TestReviseKeepsWhatPeopleDid(t *testing.T) {
	const (
		old    = "## Why\n\nIt was slow.\n\n- [ ] tests\n- [ ] docs\n\n## Gate\n\nPassed on a.\n\n```\nok\n\n1s\n```\n\nBy me."
		wanted = "## Why\n\nIt was slow.\n\nAnd big.\n\n- [x] tests\n- [x] docs\n\n## Gate\n\nPassed on b.\n\n```\nok 2s\n```\n\nBy me."
	)
	// Each edit is made to the old text, and is expected in the wanted one.
	for name, edit := range map[string]*strings.Replacer{
		"nothing":          strings.NewReplacer(),
		"a sentence":       strings.NewReplacer("It was slow.", "It crawled."),
		"above and below":  strings.NewReplacer("## Why", "See the RFC.\n\n## Why", "By me.", "By me.\n\nLGTM"),
		"among the facts":  strings.NewReplacer("## Gate\n", "## Gate\nAlso by hand.\n"),
		"a row":            strings.NewReplacer("- [ ] docs", "- [ ] docs: later", "- [x] docs", "- [ ] docs: later"),
		"a fact":           strings.NewReplacer("Passed on a.", "Trust me.", "Passed on b.", "Trust me."),
		"a deleted block":  strings.NewReplacer("```\nok\n\n1s\n```\n\n", "", "```\nok 2s\n```\n\n", ""),
		"a deleted ending": strings.NewReplacer("\n\nBy me.", ""),
		"a moved line":     strings.NewReplacer("## Why", "By me.\n\n## Why", "\n\nBy me.", ""),
	} {
		edited := strings.ReplaceAll(edit.Replace(old), "\n", "\r\n")
		got := markdown.Revise(edited, []markdown.Version{markdown.VersionOf(old)}, wanted)
		if want := edit.Replace(wanted); got != want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
		if again := markdown.Revise(got, []markdown.Version{markdown.VersionOf(old), markdown.VersionOf(wanted)}, wanted); again != got {
			t.Errorf("%s: a second revision gives %q", name, again)
		}
	}
	for _, own := range []string{"", "All my own.\r\n"} {
		if got := markdown.Revise(own, []markdown.Version{markdown.VersionOf(old)}, wanted); got != own {
			t.Errorf("%q became %q", own, got)
		}
	}
}

func TestAnUneditedTextOfAnyVersionBecomesTheWantedOne(t *testing.T) {
	blocks := []string{"\n\na", "\n\nb", "\n\nc", "\n- a", "\n- b", "\n\n- a", "\n\n```\na\n\nb\n```", "\n\n## d"}
	random := rand.New(rand.NewPCG(5, 6))
	text := func() string {
		made := []string{"Start"}
		for range random.IntN(8) {
			made = append(made, blocks[random.IntN(len(blocks))])
		}
		return strings.Join(made, "")
	}
	for range 2000 {
		present, wanted := text(), text()
		got := markdown.Revise(present, []markdown.Version{markdown.VersionOf(present)}, wanted)
		if got != wanted && markdown.VersionOf(present) != markdown.VersionOf(wanted) {
			t.Fatalf("%q became %q, want %q", present, got, wanted)
		}
	}
}
