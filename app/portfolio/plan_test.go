package portfolio_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// graphOf reads edges such as "b>a", where b waits for a. The signs = ? and !
// make an edge satisfied, unknown and dangling.
func graphOf(edges string, lanes map[string]board.Lane) *portfolio.Graph {
	states := map[byte]portfolio.State{'>': portfolio.Blocking, '=': portfolio.Satisfied, '?': portfolio.Unknown, '!': portfolio.Dangling}
	node := func(name string) portfolio.Node { return portfolio.Node{Card: portfolio.Name(name), Lane: lanes[name]} }
	graph := portfolio.NewGraph(0)
	for edge := range strings.FieldsSeq(edges) {
		graph.Wait(node(edge[:1]), node(edge[2:]), states[edge[1]], board.FromLink)
	}
	return graph
}

func outline(plan portfolio.Plan) string {
	var stalled []portfolio.Name
	for _, node := range plan.Cards {
		if node.Stalled {
			stalled = append(stalled, node.Card)
		}
	}
	return fmt.Sprintf("ready %v blocked %v waves %v path %v stalled %v", plan.Ready, plan.Blocked, plan.Waves, plan.CriticalPath, stalled)
}

func TestPlan(t *testing.T) {
	for _, test := range []struct {
		name, edges string
		lanes       map[string]board.Lane
		want        string
	}{
		{"nothing", "", nil, "ready [] blocked [] waves [] path [] stalled []"},
		{"a shortcut does not shorten the path", "d>a d>c c>b b>a", nil, "ready [a] blocked [d c b] waves [[a] [b] [c] [d]] path [a b c d] stalled []"},
		{"a diamond", "d>b d>c b>a c>a", nil, "ready [a] blocked [d b c] waves [[a] [b c] [d]] path [a c d] stalled []"},
		{"a satisfied edge holds nothing", "c>b b=a", map[string]board.Lane{"a": board.Done}, "ready [b] blocked [c] waves [[b] [c]] path [b c] stalled []"},
		{"what has started is not ready", "b>a", map[string]board.Lane{"a": board.InProgress}, "ready [] blocked [b] waves [[a] [b]] path [a b] stalled []"},
		{"a finished card waits for nothing", "b>a", map[string]board.Lane{"b": board.Cancelled}, "ready [] blocked [] waves [] path [] stalled []"},
		{"unknown stalls all behind it", "c>b b?a", nil, "ready [] blocked [c b] waves [] path [b c] stalled [c b]"},
		{"so does dangling", "c>b c!a", nil, "ready [b] blocked [c] waves [[b]] path [b c] stalled [c]"},
		{"and a cycle", "a>b b>a c>a e>d", nil, "ready [d] blocked [a b c e] waves [[d] [e]] path [d e] stalled [a b c]"},
	} {
		if got := outline(graphOf(test.edges, test.lanes).Plan()); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestPartsOfAPlan(t *testing.T) {
	graph := graphOf("e>d d>c c>b b=a a>z y>x", nil)
	graph.Stall(portfolio.Node{Card: "x"})
	for repo, want := range map[forge.RepoName]string{
		"d": "ready [b] blocked [d c] waves [[b] [c] [d]] path [b c d] stalled []",
		"y": "ready [] blocked [y x] waves [] path [x y] stalled [y x]",
	} {
		if got := outline(graph.For(func(r forge.RepoName) bool { return r == repo }).Plan()); got != want {
			t.Errorf("for %s:\n got %s\nwant %s", repo, got, want)
		}
	}
	head := graphOf("d>c c>b b>a", nil).Plan().Head(3).Head(2)
	if got := outline(head); got != "ready [a] blocked [b] waves [[a] [b]] path [a b] stalled []" || head.Omitted != 2 || len(head.Edges) != 1 {
		t.Errorf("the head is %+v", head)
	}
}

// Each card's wave is one after that of its last blocker, however the edges were added.
func TestWavesOfRandomGraphs(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var edges []string
		want := map[portfolio.Name]int{}
		for from := 'b'; from <= 'z'; from++ {
			for range random.IntN(4) {
				to := 'a' + random.Int32N(from-'a')
				dependent, blocker := portfolio.Name(string(from)), portfolio.Name(string(to))
				want[blocker] = max(want[blocker], 1)
				want[dependent], edges = max(want[dependent], want[blocker]+1), append(edges, fmt.Sprintf("%c>%c", from, to))
			}
		}
		random.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
		plan := graphOf(strings.Join(edges, " "), nil).Plan()
		for card, wave := range want {
			if wave > len(plan.Waves) || !slices.Contains(plan.Waves[wave-1], card) {
				t.Fatalf("seed %d: %s is not in wave %d of %v", seed, card, wave, plan.Waves)
			}
		}
		for i, card := range plan.CriticalPath {
			if len(plan.CriticalPath) != len(plan.Waves) || i > 0 && !slices.Contains(edges, fmt.Sprintf("%s>%s", card, plan.CriticalPath[i-1])) {
				t.Fatalf("seed %d: %v is no longest chain of %v", seed, plan.CriticalPath, edges)
			}
		}
	}
}

func TestJudge(t *testing.T) {
	for _, test := range []struct {
		lane      board.Lane
		seen      board.BlockerState
		reachable bool
		want      portfolio.State
	}{
		{board.Done, board.BlockerOpen, false, portfolio.Satisfied},
		{"", board.BlockerDone, true, portfolio.Satisfied},
		{board.Ready, board.BlockerDone, true, portfolio.Blocking},
		{"", board.BlockerOpen, true, portfolio.Blocking},
		{board.InReview, board.BlockerOpen, false, portfolio.Unknown},
		{"", board.BlockerUnreadable, true, portfolio.Unknown},
		{"", "", true, portfolio.Unknown},
		{board.Cancelled, board.BlockerOpen, true, portfolio.Dangling},
		{"", board.BlockerMissing, true, portfolio.Dangling},
		{"", board.BlockerDropped, true, portfolio.Dangling},
	} {
		if got := portfolio.Judge(test.lane, test.seen, test.reachable); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestPath(t *testing.T) {
	waitsFor := map[int][]int{1: {2, 4}, 2: {1, 3}, 3: {5}, 4: {5}}
	if got := fmt.Sprint(portfolio.Path(waitsFor, 1, 5), portfolio.Path(waitsFor, 5, 1), portfolio.Path(waitsFor, 3, 3)); got != "[1 4 5] [] [3]" {
		t.Errorf("the paths are %s", got)
	}
}

func TestFlowKeepsAMeanOverAllCards(t *testing.T) {
	var flow portfolio.Flow
	for _, day := range []portfolio.Flow{{CostUSD: 1}, {Done: 1, CycleSeconds: 10}, {Done: 3, CycleSeconds: 30, CostUSD: 2}} {
		flow.Add(day)
	}
	if want := (portfolio.Flow{Done: 4, CycleSeconds: 25, CostUSD: 3}); flow != want {
		t.Errorf("the sum is %+v", flow)
	}
}
