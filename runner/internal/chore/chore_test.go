package chore_test

import (
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
	"github.com/drover/drover/runner/internal/chore"
)

const formPath = ".github/ISSUE_TEMPLATE/drover.yml"

type files map[string]string

var green = chore.Rehearsal{Setup: "npm ci", Gate: "npm run check", Outcome: job.Gate{Verdict: job.Passed, Command: "npm run check"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkout(t *testing.T, content files) *os.Root {
	source, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range content {
		if source[name] = (&fstest.MapFile{Data: []byte(text)}); strings.HasPrefix(text, "-> ") {
			source[name] = &fstest.MapFile{Data: []byte(text[3:]), Mode: fs.ModeSymlink}
		}
	}
	must(0, os.CopyFS(dir, source))
	root := must(os.OpenRoot(dir))
	t.Cleanup(func() { _ = root.Close() })
	return root
}

func read(root *os.Root, name string) string { return string(must(root.ReadFile(name))) }

func nothing(string) bool { return false }

func usualOrder() job.Order {
	return job.Order{
		Base: "main", Branch: "drover/issue-1", Commands: policy.Default().Commands(),
		Chore: &job.ChoreOptions{NeedsCI: true, NeedsCriteria: true, NeedsFiles: true},
	}
}

func expect(t *testing.T, p *chore.Proposal, topic string, state job.Remedy, text string) {
	t.Helper()
	if !slices.ContainsFunc(p.Checkup, func(o job.Observation) bool {
		return o.Topic == topic && o.State == state && strings.Contains(o.Text, text)
	}) {
		t.Errorf("no %s is %s with %q in %+v", topic, state, text, p.Checkup)
	}
}

func TestThePolicyDecidesNothingAndTheFormPassesTheReadyGate(t *testing.T) {
	for _, inherited := range []string{"", "gate: make all\nsetup: ''\nmerge: {auto: true}\nready: {require: [spec]}\n"} {
		defaults := policy.File{Name: "defaults", Text: inherited}
		rules, root, order := must(policy.Parse(defaults)), checkout(t, nil), usualOrder()
		order.Commands, order.Chore.NeedsCriteria, order.Chore.NeedsFiles = rules.Commands(), true, inherited == ""
		must(0, chore.Look(root.FS(), order).Onboard(green, nothing).Write(root))

		text := read(root, policy.Path)
		if after := must(policy.Parse(defaults, policy.File{Name: policy.Path, Text: text})); !reflect.DeepEqual(after, rules) {
			t.Errorf("this changes the policy:\n%s", text)
		}
		chosen := strings.NewReplacer("# ci:", "ci:", "# review:", "review:", "# merge:", "merge:", "#   ", "  ").Replace(text)
		if after := must(policy.Parse(policy.File{Name: policy.Path, Text: chosen})); after.CI || !after.Review.Gate || !after.Merge.Auto {
			t.Errorf("the choices do not take effect:\n%s", chosen)
		}

		var form struct {
			Body []struct {
				Attributes  struct{ Label, Placeholder string }
				Validations struct{ Required bool }
			}
		}
		must(0, yaml.Unmarshal([]byte(read(root, formPath)), &form))
		var body strings.Builder
		for _, field := range form.Body {
			answer := map[bool]string{true: field.Attributes.Placeholder, false: "_No response_"}[field.Validations.Required]
			fmt.Fprintf(&body, "### %s\r\n\r\n%s\r\n\r\n", field.Attributes.Label, answer)
		}
		issue := spec.Parse(body.String())
		if problems := issue.Problems(rules.Ready.Require); problems != nil || issue.Advice(rules.Ready.Require) != nil || inherited == "" && len(issue.Files) != 2 {
			t.Errorf("%v and %+v for:\n%s", problems, issue, &body)
		}
	}
}

func TestNoFormIsProposedWhereAnyIssueWillDo(t *testing.T) {
	order := usualOrder()
	order.Chore = &job.ChoreOptions{}
	expect(t, chore.Look(checkout(t, nil).FS(), order).Onboard(green, nothing), "Issue form", job.Sound, "None is needed")
}

func TestOnboardingOverwritesNothing(t *testing.T) {
	theirs := files{"AGENTS.md": "-> gone.md", policy.Path: "gate: make", formPath: "name: Ours", ".gitignore": "dist\r\n*.log"}
	root, tried := checkout(t, theirs), green
	tried.Leftovers = []string{"a/node_modules/", "b/node_modules/", "coverage.out"}
	p := chore.Look(root.FS(), usualOrder()).Onboard(tried, func(path string) bool { return strings.HasPrefix(path, ".claude/") })
	must(0, p.Write(root))
	must(0, p.Write(root))

	want := "dist\r\n*.log\r\n\r\n# Scratch files of coding agents and tools\r\n.aider.chat.history.md\r\n.aider.input.history\r\nnode_modules/\r\n"
	if got := read(root, ".gitignore"); got != want {
		t.Errorf(".gitignore is %q", got)
	}
	if _, err := root.Stat("gone.md"); err == nil || read(root, policy.Path) != theirs[policy.Path] || read(root, formPath) != theirs[formPath] {
		t.Error("a file of the repository's own was written")
	}
	expect(t, p, "Scratch files", job.Undecided, "`coverage.out`")
	expect(t, p, "Issue form", job.Undecided, "does not ask")
}

func TestWhatIsLeftToAPerson(t *testing.T) {
	root, order := checkout(t, nil), usualOrder()
	for verdict, text := range map[job.Verdict]string{job.Failed: "fails on the base", job.NoVerdict: "was stopped", job.GateNotFound: "None was found"} {
		p := chore.Look(root.FS(), order).Onboard(chore.Rehearsal{Outcome: job.Gate{Verdict: verdict}}, nothing)
		expect(t, p, "Gate", job.Undecided, text)
		expect(t, p, "Instructions", job.Undecided, "Write one")
	}
	p := chore.Look(root.FS(), order).Onboard(green, func(string) bool { return true })
	if expect(t, p, "Policy", job.Undecided, "git ignores"); !p.Empty() {
		t.Error("it proposes files that git ignores")
	}
	order.Chore.NamedBase = true
	p = chore.Look(checkout(t, files{"CLAUDE.md": "Be brief."}).FS(), order).Onboard(green, nothing)
	expect(t, p, "Instructions", job.Undecided, "`CLAUDE.md`")
	expect(t, p, "Base", job.Undecided, "default branch")
}

func TestWorkflows(t *testing.T) {
	const runs, never = "are checked by `.github/workflows/ci.yaml`", "No workflow"
	for workflow, text := range map[string]string{
		"on: pull_request":           runs,
		"'on': [fork, pull_request]": runs,
		"\ufeffon:\r\n  schedule: [{cron: x}]\r\n  pull_request:\r\n": runs,
		"on: push":                              runs,
		"on: {pull_request: {branches: 'ma*'}}": runs,
		"on: {push: {branches: &b [main]}, pull_request: {branches: *b}}": runs,
		"on: {pull_request: {types: [opened, synchronize]}}":              runs,
		"on: {pull_request: {paths: ['docs/**']}}":                        "Only changes to some paths",
		"on: {pull_request: {types: [closed]}}":                           never,
		"on: {pull_request: {branches: ['**', '!main']}}":                 never,
		"on: {pull_request: {branches-ignore: [main]}}":                   never,
		"on: {push: {branches: [main, '*']}}":                             never,
		"on: {push: {tags: ['v*']}}":                                      never,
		"on: pull_request_target # not pull_request":                      never,
		"on: [pull_request":                                               "cannot read",
	} {
		state := map[bool]job.Remedy{true: job.Sound, false: job.Undecided}[text == runs]
		base := fstest.MapFS{".github/workflows/ci.yaml": {Data: []byte(workflow)}}
		t.Run(workflow, func(t *testing.T) {
			expect(t, chore.Look(base, usualOrder()).Onboard(green, nothing), "CI", state, text)
		})
	}
	expect(t, chore.Look(fstest.MapFS{"Jenkinsfile": {}}, usualOrder()).Onboard(green, nothing), "CI", job.Undecided, "`Jenkinsfile`")
}
