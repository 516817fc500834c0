package portfolio_test

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

func TestNames(t *testing.T) {
	for typed, want := range map[portfolio.Name]portfolio.Name{
		"acme/app#12\r\n": "acme/app#12", "acme/app.js@v2:x": "acme/app.js@v2:x", "ghes:acme/app#1": "ghes:acme/app#1",
		"https://github.com/acme/app/issues/12#issuecomment-3": "acme/app#12",
		"acme/app": "", "#12": "", "acme/app#0": "", "acme/app#-1": "", "acme/app#99999999999": "", "acme/app@": "", "a:b:acme/app#1": "",
	} {
		if ref, err := typed.Parse(); (err != nil) != (want == "") || err == nil && ref.Name() != want {
			t.Errorf("%q gives %+v and %v, want %q", typed, ref, err, want)
		}
	}
	for _, typed := range []string{" acme/app.js ", "https://github.com/acme/app.js/", "https://github.example/acme/app.js.git"} {
		if got := portfolio.RepoNamed(typed); got != "acme/app.js" {
			t.Errorf("%q gives the board %q", typed, got)
		}
	}
}

func TestConceal(t *testing.T) {
	got := portfolio.Conceal("#1 waits for acme/app#2, globex/lib#3, ghes:acme/app#4 and globex/lib@secret-plan", func(repo forge.RepoName) bool { return repo == "acme/app" })
	if want := "#1 waits for acme/app#2, another card, another card and another card"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestTitlesStayTextInTablesAndCharts(t *testing.T) {
	graph, waiter := portfolio.NewGraph(2), portfolio.Node{Card: "a/b#2", Title: "x\"]\n\tclick <b>", Lane: board.Ready}
	graph.Wait(waiter, portfolio.Node{Card: "a/b#1", Title: "Größe", Lane: board.Backlog}, portfolio.Blocking, board.FromGitHub)
	graph.Wait(waiter, portfolio.Node{Card: "a/b#1"}, portfolio.Blocking, board.FromLink)
	graph.Wait(waiter, portfolio.Node{Card: "c/d#9"}, portfolio.Unknown, board.FromText)
	plan := graph.Plan()
	if len(plan.Edges) != 2 || plan.Edges[0].Origin != board.FromLink {
		t.Errorf("a link and its copy on GitHub give %v", plan.Edges)
	}
	const table = `WAVE     CARD   LANE     TITLE          WAITS FOR
1        a/b#1  backlog  Größe          -
stalled  a/b#2  ready    x"] click <b>  a/b#1, c/d#9 (unknown)

Can start now: a/b#1
Critical path: a/b#1 → a/b#2
`
	const chart = `flowchart LR
  n0["a/b#35;2<br>x#34;#93;#10;#9;click #60;b#62;<br>ready"]
  n1["a/b#35;1<br>Größe<br>backlog"]
  n2["c/d#35;9"]
  n1 ==> n0
  n2 -.->|unknown| n0
`
	if got := plan.Table() + plan.Mermaid(); got != table+chart {
		t.Errorf("got\n%s", got)
	}
}
