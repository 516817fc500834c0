package commands

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/spec"
)

func TestWorkIsReadBackAsItWasGiven(t *testing.T) {
	rules, _ := board.Repo{}.Rules()
	issue, err := Work{
		Title: " Add\r\nnotes ", Spec: "\uFEFFWe need notes.\r\n", Kind: " Feature", Priority: new(0), Labels: []string{"size:small", "Size:Small", " "},
		Criteria: []string{"It shall\n## have notes.", ""}, Files: []string{"pkg/__init__.py", "NOTES.md (NEW)"},
	}.issue(rules, "pm", true)
	if err != nil {
		t.Fatal(err)
	}
	text := spec.Parse(issue.Body)
	got := fmt.Sprintf("%s|%s|%q|%v|%v", issue.Title, text.Spec, text.Criteria, issue.Labels, text.Files)
	if want := `Add notes|We need notes.|["It shall ## have notes."]|[size:small priority:0]|[{pkg/__init__.py false} {NOTES.md true}]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEachKindGetsItsOwnLabel(t *testing.T) {
	rules, _ := board.Repo{}.Rules()
	for _, kind := range []board.Kind{board.Task, board.Epic, board.Plan} {
		issue, err := Work{Title: "Notes", Kind: kind}.issue(rules, "pm", true)
		if got := strings.Join(issue.Labels, " "); err != nil || got != string(kind) {
			t.Errorf("a %s is labelled %q: %v", kind, got, err)
		}
	}
}

func TestWorkThatCannotBeFiledIsRefusedWithItsCause(t *testing.T) {
	rules, _ := board.Repo{}.Rules()
	rules.Ready.Require = []spec.Part{spec.PartSpec, spec.PartCriteria}
	for cause, work := range map[string]Work{
		"title takes":            {Title: " \n"},
		"characters together":    {Title: "Long", Spec: strings.Repeat("x", spec.MaxChars)},
		"unknown kind":           {Title: "Odd", Kind: "bug"},
		"priority must be":       {Title: "Odd", Priority: new(5)},
		"set ready instead":      {Title: "Odd", Labels: []string{"READY"}},
		"no acceptance criteria": {Title: "Vague", Spec: "Do it."},
		"what is missing":        {Title: "Vague", Kind: board.Task},
	} {
		if _, err := work.issue(rules, "pm", true); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
