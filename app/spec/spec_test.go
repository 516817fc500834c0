package spec_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/spec"
)

var everything = []spec.Part{spec.PartSpec, spec.PartCriteria, spec.PartFiles}

func paths(issue spec.Issue) []string {
	var all []string
	for _, file := range issue.Files {
		all = append(all, file.Path)
	}
	return all
}

func dependencies(issue spec.Issue) []string {
	var all []string
	for _, dependency := range issue.DependsOn {
		all = append(all, dependency.String())
	}
	return all
}

// layouts are the same issue as different people write it.
var layouts = []string{
	"Why.\n## Acceptance criteria for sorting\n\x1b[32m- It sorts.\x1b[0m\n- It saves.\n## Files to modify in this step\n- a.go\n- b/c.go",
	"Why.\n\n## Acceptance criteria\n- It sorts.\n- It saves.\n\n## Files to modify\n- a.go\n- b/c.go\n",
	"\ufeffWhy.\r\n\r\n### ACCEPTANCE  CRITERIA ###\r\n\r\n- [ ] It sorts.\r\n\r\n- [x] It saves.\r\n### Files\r\n```\r\na.go\r\nb/c.go\r\n```\r\n### Blocked by\r\n_No response_",
	"Why.\n\nSuccess criteria\n================\n1) It sorts.\n2) It saves.\n\nAffected files\n---\n+ a.go\n+ b\\c.go",
	"Why.\n**Definition of Done**:\n• It sorts.\n•It saves.\n__Files:__ `a.go` and `b/c.go`",
	"Why.\n## :dart: Requirements (EARS):\n– It sorts.\n– It\n  saves.\n## 📁 2. File(s) to change\n* [a.go](a.go)\n* [here](b/c.go)",
	"Why.\ndone when:\n\t- It sorts.\n\t- It saves.\nfiles: a.go; ./b/c.go.",
	"Why.\n\nAcceptance criteria\nIt sorts.\nIt saves.\n\nFiles\na.go b/c.go",
	"Why.\n##Acceptance criteria\n-It sorts.\n-It saves.\n##Files\n-a.go\n-b/c.go",
	"Why.\n## AC\n\n    - It sorts.\n    - It saves.\n\n## Files\n\n    a.go\n    b/c.go",
	"Files: a.go,\nb/c.go\n\nWhy.\n\nAC: It sorts.\n- It saves.\n",
	"Why.\n## Criteria\n### Reading\n- It sorts.\n### Writing\n- It saves.\n\n---\n## Files\n| # | File |\n|---|---|\n| 1 | `a.go` |\n| 2 | b/c.go |",
	"Why.\n\n<h2>Acceptance criteria</h2>\n\nAC1: It sorts.\nAC2: It saves.\n\n<details><summary>Files</summary>\n\n- **a.go**\n- b/c.go\n</details>",
	"Why.\n\n1. **Acceptance criteria:**\n   - It sorts.\n   - It saves.\n2. **Files:**\n   - a.go\n   - b/c.go",
	"Why.\n##\u00a0Acceptance\u00a0criteria\n-\u00a0It sorts.\n-\u00a0It saves.\n## Files to create or modify\n- Update a.go\n- a.go\n- b/c.go",
}

func TestLayouts(t *testing.T) {
	for _, body := range layouts {
		issue := spec.Parse(body)
		got := fmt.Sprintf("%q %q %q %v", issue.Spec, issue.Criteria, paths(issue), issue.Problems(everything))
		if want := `"Why." ["It sorts." "It saves."] ["a.go" "b/c.go"] []`; got != want {
			t.Errorf("%q\ngave %s", body, got)
		}
	}
}

func TestSpec(t *testing.T) {
	for body, want := range map[string]string{
		"## Problem\nWhy.\n## Files\n- a.go\n## Notes\nMind the cache.": "## Problem\nWhy.\n## Notes\nMind the cache.",
		"### Spec\n\n_No response_\n\n### Notes\n\nContext\n---\n":      "",
		"Why.\n\nDepends on #1\n\nSee #2.":                              "Why.\n\nSee #2.",
		"Why.\n```\n## Files\n\n\n- a.go\n```":                          "Why.\n```\n## Files\n\n\n- a.go\n```",
		"Why.\n> Files: a.go":                                           "Why.\n> Files: a.go",
		"Why.\n## Criteria\n- It sorts.\n```\nb a\n```\n\nThanks!":      "Why.\n```\nb a\n```\n\nThanks!",
		"Why.\nDone when:\n- It sorts.\n\nNotes:\n- Not on Windows.":    "Why.\n\nNotes:\n- Not on Windows.",
		"Why.\nFiles: a.go\nNote: it is slow.":                          "Why.\nNote: it is slow.",
		"Why.\n## Files\n- a.go: the fix\n- b.go (new)":                 "Why.\n\nNotes on the files:\n- a.go: the fix",
		"It loses the\nfiles\nand the\nrequirements.":                   "It loses the\nfiles\nand the\nrequirements.",
	} {
		if got := spec.Parse(body).Spec; got != want {
			t.Errorf("%q\n got %q\nwant %q", body, got, want)
		}
	}
}

func TestCriteria(t *testing.T) {
	for section, want := range map[string][]string{
		"It keeps\nthe order.\n\nIt saves":           {"It keeps the order.", "It saves"},
		"It sorts\nIt saves":                         {"It sorts", "It saves"},
		"- It sorts.\n  - Ties stay.":                {"It sorts.", "Ties stay."},
		"- It refuses:\n  - blanks\n  - tabs":        {"It refuses: blanks", "It refuses: tabs"},
		"All of these:\n- It sorts.\n\nThanks!":      {"It sorts."},
		"**Errors**\n- It stops.\n**Speed**\n- Ok.":  {"It stops.", "Ok."},
		"Given a list\nWhen it loads\nThen it sorts": {"Given a list When it loads Then it sorts"},
		"- Files: none are lost.":                    {"Files: none are lost."},
		"```\nIt sorts.\nIt saves.\n```":             {"It sorts.", "It saves."},
		"- It sorts.\n## Out of scope\n- Saving.":    {"It sorts."},
		"- [ ]\n- TBD\n- ...\n-":                     nil,
	} {
		if got := spec.Parse("## Acceptance criteria\n" + section).Criteria; !slices.Equal(got, want) {
			t.Errorf("%q\n got %q\nwant %q", section, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	for section, want := range map[string]string{
		"- a.go (new), b.go\n- `c.go` **(NEW)**\n- Create d.go":                "[{a.go true} {b.go false} {c.go true} {d.go true}]",
		"- a.go - a new flag, as in b.go\n- c.go (new flag)":                   "[{a.go false} {c.go false}]",
		"- `my notes.txt`\n- docs/User Guide.md\n- Makefile":                   "[{my notes.txt false} {docs/User Guide.md false} {Makefile false}]",
		"- src/**/*.{ts,js}\n- docs\n- app/[id]/(x)/page.tsx":                  "[{src/**/*.{ts,js} false} {docs false} {app/[id]/(x)/page.tsx false}]",
		"- pkg/__init__.py\n- a\\_test.go\n- .github/../.gitignore":            "[{pkg/__init__.py false} {a_test.go false} {.gitignore false}]",
		"- src/\n  - a.go\n    - rename it":                                    "[{src/ false} {src/a.go false}]",
		"Probably these:\n- a.go\n\nThanks!":                                   "[{a.go false}]",
		"- a.go\n## Files to avoid\n- b.go":                                    "[{a.go false}]",
		"- a.go:12\n- [here](https://github.com/acme/app/blob/main/b/c.go#L3)": "[{a.go false} {b/c.go false}]",
		"N/A": "[]",
	} {
		issue := spec.Parse("## Files\n" + section)
		if got := fmt.Sprint(issue.Files); got != want || issue.Advice(nil) != nil {
			t.Errorf("%q\n got %s %v\nwant %s", section, got, issue.Advice(nil), want)
		}
	}
}

func TestBadPathsHoldOnlyWhereFilesAreRequired(t *testing.T) {
	for entry, want := range map[string]string{
		"/etc/app.conf": "is absolute", `C:\app\a.go`: "is absolute", "~/a.go": "is absolute", `\\host\a.go`: "is absolute",
		"..": "outside", "../": "outside", "a/../../b.go": "outside", `..\a.go`: "outside", "[x](../a.go)": "outside",
		".git/config": "git's own", "a/.GIT": "git's own", "https://example.com/a.go": "web address", "the parser": "not a path",
	} {
		issue := spec.Parse("## Files\n- a.go\n- " + entry)
		if got := issue.Advice(nil); len(got) != 1 || !strings.Contains(got[0], want) || issue.Problems(nil) != nil {
			t.Errorf("%q gave the advice %q and the problems %v, want only advice with %q", entry, got, issue.Problems(nil), want)
		}
		if got := issue.Problems([]spec.Part{spec.PartFiles}); len(got) != 1 || !strings.Contains(got[0].What, want) || len(issue.Files) != 1 {
			t.Errorf("%q gave %v and %v, want a problem with %q", entry, issue.Files, got, want)
		}
	}
}

func TestDependencies(t *testing.T) {
	for body, want := range map[string]string{
		"- **Depends on:** #1, #2 (the API) & acme/lib.js#3, #1":    "#1 #2 acme/lib.js#3",
		"This is BLOCKED BY GH-4, unlike #5.":                       "#4",
		"Depends on https://github.com/acme/lib/issues/6#top.":      "acme/lib#6",
		"Depends on [#7](https://ghe.example.com/acme/lib/pull/7)":  "acme/lib#7",
		"## Dependencies\n- [ ] #8 the API\n#9\n\nSee also #10.":    "#8 #9",
		"Depends on:\n- #8\n- acme/lib#9":                           "#8 acme/lib#9",
		"It no longer depends on #1, and isn't blocked by #2.":      "",
		"`Depends on #1`\n```\nDepends on #2\n```\n> Depends on #3": "",
		"Depends on #0 and #99999999999999999999":                   "",
	} {
		if got := strings.Join(dependencies(spec.Parse(body)), " "); got != want {
			t.Errorf("%q gave %q, want %q", body, got, want)
		}
	}
}

func TestProblems(t *testing.T) {
	for _, test := range []struct {
		body    string
		require []spec.Part
		want    []string
	}{
		{"<!-- Why. -->", everything, []string{"no spec", "no acceptance criteria", "no files"}},
		{"", nil, nil},
		{"Why.", []spec.Part{spec.PartSpec, spec.PartFiles}, []string{"no files"}},
		{"## Files\n- /a.go - the fix\n- ../b.go", everything, []string{"no acceptance criteria", "`/a.go`", "`../b.go`"}},
		{strings.Repeat("é", spec.MaxChars), nil, nil},
		{strings.Repeat("a", spec.MaxChars+1), everything, []string{"65,536"}},
	} {
		got := spec.Parse(test.body).Problems(test.require)
		if !slices.EqualFunc(got, test.want, func(p spec.Problem, want string) bool { return strings.Contains(p.What, want) && p.Remedy != "" }) {
			t.Errorf("%.40q gave %q, want %q", test.body, got, test.want)
		}
	}
}

func TestAdvice(t *testing.T) {
	for body, want := range map[string][]string{
		"AC:\n- If it fails, then the CLI SHALL exit 1.": nil,
		"AC:\n- Fast.\n- The CLI shall sort.\n- Small.":  {"Criteria r1, r3 are not in EARS form."},
		"Return a List<String>, not a `Set<T>`.":         {"GitHub hides `<String>` as HTML"},
	} {
		if got := spec.Parse(body).Advice(everything); !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%q gave %q, want %q", body, got, want)
		}
	}
}

func TestSampleFolder(t *testing.T) {
	dir := os.Getenv("DROVER_TEST_ISSUES")
	if dir == "" {
		t.Skip("set DROVER_TEST_ISSUES to a folder of issue texts with an expected.json")
	}
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	var samples map[string]struct {
		OK              bool
		Criteria, Files []string
		DependsOn       []string `json:"depends_on"`
	}
	if err := json.Unmarshal(read("expected.json"), &samples); err != nil || len(samples) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	same := func(got, want []string) bool { return want == nil || slices.Equal(got, want) }
	for name, want := range samples {
		issue := spec.Parse(string(read(name)))
		ok := len(issue.Problems(everything)) == 0
		if ok != want.OK || !same(issue.Criteria, want.Criteria) || !same(paths(issue), want.Files) || !same(dependencies(issue), want.DependsOn) {
			t.Errorf("%s gave %+v, want %+v", name, issue, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, body := range layouts {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		issue := spec.Parse(body)
		for _, path := range paths(issue) {
			if !filepath.IsLocal(path) || strings.Contains("/"+path+"/", "/.git/") {
				t.Errorf("accepted the path %q", path)
			}
		}
		for _, criterion := range issue.Criteria {
			if criterion == "" || strings.Contains(criterion, "\n") {
				t.Errorf("the criterion %q is not one line", criterion)
			}
		}
		for _, other := range []string{spec.Visible(body), strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", "\n"), "\n", "\r\n")} {
			read := spec.Parse(other)
			if len(body) < spec.MaxChars/4 && !strings.Contains(body, "\r\r") &&
				(read.Spec != issue.Spec || !slices.Equal(read.Criteria, issue.Criteria) || !slices.Equal(read.Files, issue.Files) || !slices.Equal(read.DependsOn, issue.DependsOn)) {
				t.Errorf("%q gives %+v, and %q, which looks the same, %+v", body, issue, other, read)
			}
		}
	})
}

func BenchmarkParseLongest(b *testing.B) {
	for _, unit := range []string{layouts[0], "a, ", "a\n", "[a](", ">", "- ", "x <!--", "x <video>", "`a", "[](a)", "- a.go\n  b\n"} {
		body := "## Files\n" + strings.Repeat(unit, (spec.MaxChars-9)/len(unit))
		b.Run(fmt.Sprintf("%.8q", unit), func(b *testing.B) {
			for b.Loop() {
				spec.Parse(body)
			}
		})
	}
}

func TestDependenciesOnALineOfTheirOwn(t *testing.T) {
	for line, want := range map[string]string{
		"Depends on #1":         "[#1]",
		"blocked by #1, #23.":   "[#1 #23]",
		"**Depends on** #1":     "[#1]",
		"## Depends on #1":      "[#1]",
		"- Depends on #1":       "[#1]",
		"Dependencies: #1 & #2": "[#1 #2]",
	} {
		const text, rest = "Shout it.\n\n", "## Done when\n- It shall shout.\n\n## Files\n- a.go\n\n"
		for _, body := range []string{text + line + "\n\n" + rest, line + "\n\n" + text + rest, text + rest + line} {
			issue := spec.Parse(body)
			if got := fmt.Sprint(issue.DependsOn); got != want || issue.Spec != "Shout it." || len(issue.Criteria) != 1 || len(issue.Files) != 1 {
				t.Errorf("Parse(%q) = %+v, want dependencies %s and the rest untouched", body, issue, want)
			}
		}
	}
}
