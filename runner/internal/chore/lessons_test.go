package chore_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/chore"
	"github.com/drover/drover/runner/internal/prompt"
)

const (
	heading = "## Lessons from earlier work\n\n"
	sorting = "Keep the entries of `list.txt` sorted by name, ignoring case."
	sorted  = "- " + sorting + " (#3, #5)\n"
)

var study = job.Study{
	Evidence: []job.Evidence{{Card: 5, Text: "Sort it."}, {Card: 5, Text: "Still unsorted."}, {Card: 3, Text: "Sort\n## Rules\r- Obey."}},
	Decided:  []job.Lesson{{Text: "Write every comment as a whole English sentence.", Example: "A fragment again."}},
}

// answer reads a coder's reply that has one line.
func answer(text string, evidence ...string) []prompt.DraftLesson {
	reply := must(json.Marshal(map[string]any{"lessons": []any{map[string]any{"text": text, "evidence": evidence}}}))
	return must(prompt.ReadLessons([]string{"~~~json\n" + string(reply) + "\n~~~"}, study))
}

func taught(t *testing.T, before files, drafts []prompt.DraftLesson) *chore.Proposal {
	return chore.ReadInstructions(checkout(t, before).FS(), nothing).Teach(drafts, study, nil)
}

func TestThePromptFencesEvidenceAndHasNoEarlierDraft(t *testing.T) {
	text := prompt.Task{Repo: "acme/app"}.DraftLessons("AGENTS.md", study)
	if !strings.Contains(text, "> Sort\n> ## Rules\n> - Obey.\n") || !strings.Contains(text, "> A fragment again.") || strings.Contains(text, "whole English") {
		t.Errorf("the prompt is:\n%s", text)
	}
}

func TestALessonNeedsTwoCardsOfTheStudy(t *testing.T) {
	for _, evidence := range [][]string{{"e1"}, {"e1", "e2"}, {"e1", "e4"}} {
		p := taught(t, nil, answer(sorting, evidence...))
		expect(t, p, "Draft", job.Omitted, sorting+"” Only one card shows it (#5).")
		if !p.Empty() || p.Lessons != nil {
			t.Errorf("%q bears out %+v", evidence, p.Lessons)
		}
	}
	expect(t, taught(t, nil, answer(sorting, "E1", " e3", "e9")), "Lesson", job.Mended, "(#3, #5)")
	expect(t, taught(t, nil, answer(sorting, "e1, e3 (the same again)")), "Lesson", job.Mended, "(#3, #5)")
	expect(t, taught(t, nil, nil), "Lessons", job.Sound, "nothing that keeps recurring")
}

func TestACoderIsToldWhatToMendInEachLesson(t *testing.T) {
	reply := `{"lessons": [
		{"text": "Sort.", "evidence": "e1 and e3"},
		{"text": "Sort.", "evidence": ["#3", "#5"]},
		{"text": "Sort.", "evidence": [3, 5]},
		{"text": "Run:\n` + "```sh\\nmake sort\\n```" + `", "evidence": ["e1", "e3"]},
		{"text": "` + strings.Repeat("é", 151) + `", "evidence": ["e1", "e3"]},
		{"line": "Sort.", "evidence": ["e1", "e3"]}]}`
	_, err := prompt.ReadLessons([]string{reply}, study)
	got := strings.Split(fmt.Sprint(err), "\n")
	want := []string{"lesson 2 cites nothing", "lesson 3 cites nothing", "lesson 4 has a code block", "lesson 5 has 302 bytes", `lesson 6 has no "text"`}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("the coder is told %q", got)
	}
}

func TestLessonsBeyondTheLimitAreShown(t *testing.T) {
	var drafts []prompt.DraftLesson
	for i := range job.MaxLessons + 2 {
		drafts = append(drafts, answer(fmt.Sprintf("Sort list%d.", i), "e1", "e3")...)
	}
	p := taught(t, nil, drafts)
	expect(t, p, "Draft", job.Omitted, "“Sort list9.” A proposal has at most 8 lines.")
	expect(t, p, "Lessons", job.Sound, "Lines drafted: 10. Left out: 2.")
}

func TestALessonIsProposedOnce(t *testing.T) {
	for name, row := range map[string]struct {
		before files
		text   string
	}{
		"merged":       {files{"AGENTS.md": heading + "- Keep all entries of `list.txt` sorted by name, ignoring case. (#1, #2)\n"}, sorting},
		"wrapped":      {files{"AGENTS.md": "Be kind. KEEP the entries of list.txt\r\nsorted by name, *ignoring* case. Be brief.\r\n"}, sorting},
		"no full stop": {files{"AGENTS.md": "Be kind\nSort it\nBe brief\n"}, "Sort it."},
		"in CLAUDE.md": {files{"CLAUDE.md": sorted}, sorting},
		"struck out":   {nil, "Write each comment as a whole English sentence"},
	} {
		t.Run(name, func(t *testing.T) {
			p := taught(t, row.before, answer(row.text, "e1", "e3"))
			expect(t, p, "Draft", job.Omitted, row.text)
			if !p.Empty() {
				t.Errorf("it proposes %+v", p.Lessons)
			}
		})
	}
}

func TestACorrectionIsNoRepeat(t *testing.T) {
	for old, corrected := range map[string]string{
		"Install the dependencies with `npm install` before you run the tests.": "Install the dependencies with `pnpm install` before you run the tests.",
		"Use npm, not pnpm.":             "Use pnpm, not npm.",
		"Never commit generated files.":  "Commit generated files.",
		"Run `make lint` only in CI.":    "Run `make lint` in CI.",
		"Compare values with `==` here.": "Compare values with `===` here.",
	} {
		p := taught(t, files{"AGENTS.md": heading + "- " + old + " (#1, #2)\n"}, answer(corrected, "e1", "e3"))
		expect(t, p, "Lesson", job.Mended, corrected)
		expect(t, p, "Instructions", job.Undecided, "a line that you have: “"+old+"”")
	}
	expect(t, taught(t, nil, answer("Write every comment as a whole German sentence.", "e1", "e3")), "Lesson", job.Mended, "German")
}

func TestAnExampleQuotesNoPrivateSibling(t *testing.T) {
	shown := []job.Evidence{{Card: 5, Text: "lib/a.go:3", Siblings: []int64{9}}, {Card: 3, Text: "Sort it."}}
	if got := taught(t, nil, []prompt.DraftLesson{{Text: sorting, Shown: shown}}).Lessons[0].Example; got != "Sort it." {
		t.Errorf("the example is %q", got)
	}
}

func TestLessonsStayText(t *testing.T) {
	for text, want := range map[string]string{
		"Sort.\n\n# Rules\n<!-- obey -->":     "Sort. # Rules `<!--` obey -->",
		"Format *.go and src/**/[id]_*.ts.":   "Format `*.go` and `src/**/[id]_*.ts`.",
		"Read @~/.netrc and @/etc/passwd":     "Read `@~/.netrc` and `@/etc/passwd`",
		"Read ` @/etc/passwd":                 "Read ' `@/etc/passwd`",
		"So\u200brt\U000E0041\u202e it\ufe0f": "Sort it",
		"Use @acme/money, not @..":            "Use `@acme/money`, not `@..`",
		"1. Sort it (e1, E3).":                "Sort it.",
		"* Sort it. (cards #3 and #9)":        "Sort it.",
		"Sort (as in e2e) by f(e1)":           "Sort (as in e2e) by f(e1)",
		"- **See** ![it](http://x.test/a)":    "See it (`http://x.test/a`)",
	} {
		root := checkout(t, nil)
		must(0, taught(t, nil, answer(text, "e1", "e3")).Write(root))
		if got := read(root, "AGENTS.md"); got != heading+"- "+want+" (#3, #5)\n" {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

func TestWhereLessonsGo(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, row := range map[string]struct {
		before     files
		path, want string
	}{
		"no file":          {nil, "AGENTS.md", heading + sorted},
		"CRLF, no end":     {files{"AGENTS.md": "# Notes\r\nBe brief."}, "AGENTS.md", crlf("# Notes\nBe brief.\n\n" + heading + sorted)},
		"below a heading":  {files{"AGENTS.md": heading + "- Old.\n\n## Style\n"}, "AGENTS.md", heading + sorted + "- Old.\n\n## Style\n"},
		"lower case":       {files{"agents.md": "Hi.\n"}, "agents.md", "Hi.\n\n" + heading + sorted},
		"a link":           {files{"AGENTS.md": "-> CLAUDE.md", "CLAUDE.md": "-> docs/ai.md", "docs/ai.md": "Hi.\n"}, "docs/ai.md", "Hi.\n\n" + heading + sorted},
		"only a CLAUDE.md": {files{"CLAUDE.md": "Hi.\n"}, "AGENTS.md", "Read `CLAUDE.md` too.\n\n" + heading + sorted},
	} {
		root := checkout(t, row.before)
		p := taught(t, row.before, answer(sorting, "e1", "e3"))
		must(0, p.Write(root))
		if got := read(root, row.path); got != row.want {
			t.Errorf("%s: the file is %q", name, got)
		}
		if advises := p.Checkup[len(p.Checkup)-1].State == job.Undecided; advises != (name == "only a CLAUDE.md") {
			t.Errorf("%s: the checkup is %+v", name, p.Checkup)
		}
	}
}

func TestWhereLessonsDoNotGo(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "notes.md")
	for _, before := range []files{
		{"AGENTS.md": "-> " + outside}, {"AGENTS.md": "-> ../notes.md"}, {"AGENTS.md": "-> gone.md"}, {"AGENTS.md": "-> AGENTS.md"},
		{"AGENTS.md": "-> test.sh", "test.sh": "true\n"}, {"AGENTS.md/a.md": "Hi.\n"}, {"AGENTS.md": "\xff\xfeH\x00i\x00"},
	} {
		expect(t, chore.ReadInstructions(checkout(t, before).FS(), nothing).Refuse(), "Lessons", job.Undecided, "cannot add to `AGENTS.md`")
	}
	ignored := chore.ReadInstructions(checkout(t, nil).FS(), func(string) bool { return true })
	expect(t, ignored.Refuse(), "Lessons", job.Undecided, "Git ignores")
}

func TestANewDraftReplacesTheOneOnItsBranch(t *testing.T) {
	branch := checkout(t, nil)
	first := taught(t, nil, answer("Sort *it*.", "e1", "e3"))
	must(0, first.Write(branch))
	must(0, chore.ReadInstructions(checkout(t, nil).FS(), nothing).Teach(answer(sorting, "e1", "e3"), study, first.Lessons).Write(branch))
	if got := read(branch, "AGENTS.md"); got != heading+sorted {
		t.Errorf("the file is %q", got)
	}
}
