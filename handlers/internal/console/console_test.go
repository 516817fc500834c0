package console

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/session"
)

func TestMarkdownLoadsAndRunsNothing(t *testing.T) {
	for source, want := range map[string]string{
		"<script>x</script>":                  "<p>&lt;script&gt;x&lt;/script&gt;</p>",
		"a <b onclick=x>b</b> <!-- c -->":     "<p>a &lt;b onclick=x&gt;b&lt;/b&gt; &lt;!-- c --&gt;</p>",
		"[a](javascript:x) [b](/signin/link)": "<p><em>a</em> <em>b</em></p>",
		"<javascript:x>":                      "<p>javascript:x</p>",
		"![](<\\<b\\>>)":                      "<p><em>&lt;b&gt;</em></p>",
		"![a](https://example.com/a.png)":     `<p><a href="https://example.com/a.png">a</a></p>`,
		`[a](https://example.com/"x=")`:       `<p><a href="https://example.com/%22x=%22">a</a></p>`,
		"# Title\r\n":                         "<h3>Title</h3>",
		"<" + strings.Repeat("[", maxProse):   "<pre>&lt;" + strings.Repeat("[", maxProse) + "</pre>",
	} {
		if got, err := renderMarkdown(source); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%.80q gives %.200q, %v; want %.200q", source, got, err, want)
		}
	}
	if got, want := renderWords("<a> `<b>` `"), "&lt;a&gt; <code>&lt;b&gt;</code> `"; string(got) != want {
		t.Errorf("words give %q, want %q", got, want)
	}
}

func TestAShortTextMakesNoHugePage(t *testing.T) {
	for name, source := range map[string]string{
		"short rows":  strings.Repeat("a|", 200) + "\n" + strings.Repeat("-|", 200) + "\n" + strings.Repeat("a\n", 200),
		"references":  "[a]: https://example.com/" + strings.Repeat("x", 500) + "\n\n" + strings.Repeat("[a] ", 200),
		"deep quotes": strings.Repeat(">", 500),
		"deep lists":  strings.Repeat("- 1. ", 200),
	} {
		if got, err := renderMarkdown(source); err != nil || len(got) > 5*len(source) {
			t.Errorf("%s: %d bytes give %d, %v", name, len(source), len(got), err)
		}
	}
	ordinary := strings.Repeat("|a|b|c|\n|-|-|-|\n|1|2|3|\n\n", 3) + strings.Repeat("> - x\n", 3000)
	if got, _ := renderMarkdown(ordinary); strings.Count(string(got), "<table>") != 3 {
		t.Errorf("an ordinary text gives %.80q", got)
	}
}

func TestARedirectStaysOnTheService(t *testing.T) {
	for target, want := range map[string]string{
		"": "/", "/board?text=a+b": "/board?text=a+b", "https://example.com/runners": "/runners",
		"//example.com": "/", "///example.com": "/example.com", `/\example.com`: "/%5Cexample.com", "javascript:x": "/", "/\t/example.com": "/",
	} {
		if got := ownPath(target); got != want {
			t.Errorf("%q leads to %q, want %q", target, got, want)
		}
	}
}

func TestButtons(t *testing.T) {
	blocked := func(class rule.BlockClass) *query.Blocked { return &query.Blocked{Class: class} }
	for want, row := range map[string]query.Row{
		"Mark ready, Refine, Ask, Cancel card":                                {Kind: board.Feature, Lane: board.Backlog},
		"*Refine, Ask, Cancel card":                                           {Kind: board.Feature, Lane: board.Backlog, Blocked: blocked(rule.BlockSpec)},
		"*Retry, Ask, Block, Start over, Move to backlog, Cancel card":        {Kind: board.Feature, Lane: board.Ready, Blocked: blocked(rule.BlockNoDiff)},
		"Retry, Ask, Block, Start over, Move to backlog, Cancel card":         {Kind: board.Feature, Lane: board.Ready, Blocked: blocked(rule.BlockPolicy)},
		"Request a fix, Ask, Block, Start over, Move to backlog, Cancel card": {Kind: board.Feature, Lane: board.InReview, NeedsPerson: true},
		"*Approve, Reject, Ask, Block, Move to backlog, Cancel card":          {Kind: board.Task, Lane: board.InReview, NeedsPerson: true},
		"*Deliver, Ask, Block, Move to backlog, Cancel card":                  {Kind: board.Task, Lane: board.Ready, NeedsPerson: true},
		"*Approve, Ask, Cancel card":                                          {Kind: board.Epic, Lane: board.Backlog},
		"":                                                                    {Kind: board.Feature, Lane: board.Done},
	} {
		var labels []string
		for _, b := range (viewer{session.Session{Kind: session.Operator}}).Buttons(row) {
			labels = append(labels, map[bool]string{true: "*"}[b.Primary]+b.Label)
		}
		if got := strings.Join(labels, ", "); got != want {
			t.Errorf("a %s in %s has the buttons %q, want %q", row.Kind, row.Lane, got, want)
		}
	}
}

func TestAnyGraphIsDrawnLegibly(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		graph := portfolio.NewGraph(0)
		card := rapid.IntRange(1, 60)
		node := func(n int) portfolio.Node {
			return portfolio.Node{Card: portfolio.Name(fmt.Sprint("acme/app#", n)), Lane: board.Ready}
		}
		hasCycles := rapid.Bool().Draw(t, "cycles")
		for range rapid.IntRange(1, 80).Draw(t, "edges") {
			if from, to := card.Draw(t, "from"), card.Draw(t, "to"); from > to || hasCycles {
				graph.Wait(node(from), node(to), portfolio.Blocking, "")
			}
		}
		plan := graph.Plan()
		d := draw(plan)
		if len(d.Boxes) != min(len(plan.Cards), maxBoxes) {
			t.Fatalf("%d of %d cards are drawn", len(d.Boxes), len(plan.Cards))
		}
		for i, b := range d.Boxes {
			if b.Critical != (i < len(plan.CriticalPath)) || b.X+boxWidth > d.Width || b.Y+boxHeight > d.Height {
				t.Fatalf("%+v is wrongly marked, or outside", b)
			}
			for _, other := range d.Boxes {
				waits := slices.ContainsFunc(b.Waits, func(e portfolio.Edge) bool { return e.To == other.Card })
				if other != b && other.X == b.X && max(other.Y-b.Y, b.Y-other.Y) < boxHeight || waits && !hasCycles && other.X >= b.X {
					t.Fatalf("%+v covers %+v, or stands before it", b, other)
				}
			}
		}
	})
}
