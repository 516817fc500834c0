package console

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

func TestARowThatNamesRetryHasTheButton(t *testing.T) {
	pages := newPlainBrowser(t).console.templates()
	for nextAction, want := range map[string]bool{
		"Work then resumes by itself, and `/drover retry` tries at once.": true,
		"Work then resumes by itself.":                                    false,
	} {
		row := query.Row{
			Card: "acme/app#1", Repo: "acme/app", Number: 1, Kind: board.Feature, Lane: board.Ready,
			Blocked: &query.Blocked{Class: rule.BlockPreflight}, NextAction: nextAction,
		}
		needs := needsPage{Groups: []section[query.Row]{{Items: []query.Row{row}}}}
		var page strings.Builder
		if err := pages["needs"].Execute(&page, frame[needsPage]{Page: needs, Viewer: operator}); err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(page.String(), ">Retry</button>"); got != want {
			t.Errorf("beside %q, the button is there: %t", nextAction, got)
		}
	}
}

func TestAListNamesNoButtonThatIsNotThere(t *testing.T) {
	pages := newPlainBrowser(t).console.templates()
	rows := []query.Row{{
		Card: "acme/app#1", Repo: "acme/app", Number: 1, Kind: board.Feature, Lane: board.Ready,
		Blocked: &query.Blocked{Class: rule.BlockNoDiff}, NextAction: "Then comment `/drover retry` or `/drover retry fresh`.",
	}}
	expect := func(name string, framed any, want string) {
		t.Helper()
		var page strings.Builder
		if err := pages[name].Execute(&page, framed); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page %s does not say %q", name, want)
		}
	}
	const asOnGitHub = "comment <code>/drover retry</code>"
	expect("board", frame[boardPage]{Page: boardPage{Columns: []query.Column{{Cards: rows}}}, Viewer: operator}, asOnGitHub)
	expect("board", frame[boardPage]{Page: boardPage{IsList: true, Rows: rows}, Viewer: operator}, asOnGitHub)
	needs := needsPage{Groups: []section[query.Row]{{Items: rows}}}
	expect("needs", frame[needsPage]{Page: needs, Viewer: operator}, "press “Retry” or “Start over”. The card has “Start over” on its page.")
}
