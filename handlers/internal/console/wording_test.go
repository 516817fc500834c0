package console

import (
	"io/fs"
	"regexp"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

func TestAdviceNamesAButtonOnlyWhereTheCardHasIt(t *testing.T) {
	stuck := query.Row{Kind: board.Feature, Lane: board.Ready, Blocked: &query.Blocked{Class: rule.BlockNoDiff}}
	task := query.Row{Kind: board.Task, Lane: board.InReview, NeedsPerson: true}
	plan := query.Row{Kind: board.Plan, Lane: board.InReview, NeedsPerson: true, Progress: board.Progress{Total: 2}, ActOn: 5}
	for _, c := range []struct {
		row        query.Row
		text, want string
	}{
		{stuck, "then comment `/drover retry`.", "then press “Retry”."},
		{stuck, "With `/drover retry`, it decides", "With “Retry”, it decides"},
		{stuck, "comment `/drover retry fresh`", "press “Start over”"},
		{stuck, "tell it more with `/drover retry TEXT`", "tell it more with a note on the card"},
		{stuck, "Comment `/drover retry`.", "Press “Retry”."},
		{stuck, "Say why, for whoever lifts the block: `/drover block WHY`.", "Say why, for whoever lifts the block."},
		{stuck, "comment `/drover carry`", "comment `/drover carry`"},
		{task, "comment `/drover approve` or `/drover reject WHY`", "press “Approve” or “Reject”"},
		{task, "comment `/drover retry`", "comment `/drover retry`"},
		{query.Row{Kind: board.Feature, Lane: board.Backlog}, "someone to add the `go` label.", "someone to press “Mark ready”, or to add the `go` label."},
		{plan, "comment `/drover approve` on #5", "press “Approve” on #5"},
	} {
		if got := say(c.row, c.text); got != c.want {
			t.Errorf("%q becomes %q, want %q", c.text, got, c.want)
		}
	}
}

func TestNoTemplateComparesWithABareString(t *testing.T) {
	bare := regexp.MustCompile(`\b(eq|ne) +([.$][\w.$]* +)?"[^"]*"`)
	names, err := fs.Glob(files, "pa*/*.html")
	if err != nil || len(names) == 0 {
		t.Fatalf("the templates are %v: %v", names, err)
	}
	for _, name := range names {
		text, _ := files.ReadFile(name)
		for _, found := range bare.FindAll(text, -1) {
			t.Errorf("%s has `%s`; use a method, or add to the predicates", name, found)
		}
	}
}
