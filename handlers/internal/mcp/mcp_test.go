package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

func textOf[Out any](t *testing.T, out Out) string {
	t.Helper()
	result, err := resultOf(out)
	if err != nil || result.IsError {
		t.Fatalf("%T gives %+v and %v", out, result, err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if len(text) > maxResult {
		t.Errorf("%T gives %d bytes", out, len(text))
	}
	return text
}

func fitted[Out any](t *testing.T, out Out) (short Out) {
	t.Helper()
	if err := json.Unmarshal([]byte(textOf(t, out)), &short); err != nil {
		t.Fatal(err)
	}
	return short
}

func TestLongAnswersEndEarlyAndSayWhereToGoOn(t *testing.T) {
	var (
		rollup query.Rollup
		diff   query.Diff
	)
	graph := portfolio.NewGraph(0)
	node := func(number int) portfolio.Node {
		return portfolio.Node{Card: portfolio.Ref{Repo: "acme/app", Number: number}.Name()}
	}
	for i := range 3000 {
		rollup.Boards = append(rollup.Boards, query.BoardRollup{Board: query.Board{Repo: forge.RepoName(fmt.Sprint("acme/app", i))}})
		diff.Events = append(diff.Events, query.Change{Cursor: query.Cursor(fmt.Sprint(i))})
		graph.Wait(node(i+1), node(i), portfolio.Blocking, board.FromLink)
	}
	if short := fitted(t, rollup); short.Next != string(short.Boards[len(short.Boards)-1].Repo) {
		t.Errorf("a rollup of %d boards goes on after %q", len(short.Boards), short.Next)
	}
	if short := fitted(t, diff); !short.More || short.Cursor != short.Events[len(short.Events)-1].Cursor {
		t.Errorf("a diff of %d events goes on after %q", len(short.Events), short.Cursor)
	}
	if short := fitted(t, query.Plan{Plan: graph.Plan()}); len(short.Waves)+short.Omitted != 3001 || short.Waves[0][0] != "acme/app#0" {
		t.Errorf("a plan has %d waves, and omits %d cards", len(short.Waves), short.Omitted)
	}
	table, _ := query.Render(graph.Plan(), "table")
	if text := textOf(t, table); !strings.HasPrefix(text, "WAVE") || !strings.Contains(text, "more; ask for one account") {
		t.Errorf("a table is %.200s", text)
	}
	if result, _ := resultOf(query.CardPage{Cards: []query.Row{{Title: strings.Repeat("x", maxResult)}}}); !result.IsError {
		t.Error("what cannot be made to fit is given all the same")
	}
}
