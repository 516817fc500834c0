package portfolio

import (
	"slices"

	"github.com/drover/drover/app/board"
)

// Plan is the order in which cards that wait for each other can be done.
type Plan struct {
	Ready        []Name   `json:"ready" doc:"What can start now: it waits for nothing, and has not started."`
	Blocked      []Name   `json:"blocked" doc:"What waits for something that is not done."`
	Waves        [][]Name `json:"waves" doc:"Each wave can run once those before it are done."`
	CriticalPath []Name   `json:"critical_path" doc:"The longest chain of unfinished cards, in the order of work."`
	Cards        []Node   `json:"cards" doc:"The cards that wait or are waited for."`
	Edges        []Edge   `json:"edges" doc:"Which card waits for which."`
	Omitted      int      `json:"omitted,omitempty" doc:"How many of the last cards were left out to fit a tool's answer."`
}

// Plan takes time in proportion to the graph. It keeps the order in which edges were added.
func (g *Graph) Plan() Plan {
	plan := Plan{Ready: []Name{}, Blocked: []Name{}, Waves: [][]Name{}, Cards: make([]Node, len(g.vertices)), Edges: append([]Edge{}, g.edges...)}
	steps := g.order()
	for i, v := range g.vertices {
		step := steps[i]
		v.Stalled = v.open && (step.stalled || step.depth == 0)
		plan.Cards[i] = v.Node
		switch {
		case v.held:
			plan.Blocked = append(plan.Blocked, v.Card)
		case v.open && v.Lane != board.InProgress && v.Lane != board.InReview:
			plan.Ready = append(plan.Ready, v.Card)
		}
		if v.open && !v.Stalled {
			for len(plan.Waves) < step.depth {
				plan.Waves = append(plan.Waves, nil)
			}
			plan.Waves[step.depth-1] = append(plan.Waves[step.depth-1], v.Card)
		}
	}
	plan.CriticalPath = g.longest(steps)
	return plan
}

// Head keeps the cards that come first: the waves, then what is stalled, then the rest.
func (p Plan) Head(count int) Plan {
	kept := map[Name]bool{}
	for _, name := range slices.Concat(slices.Concat(p.Waves...), p.Blocked, namesOf(p.Cards)) {
		if len(kept) < count {
			kept[name] = true
		}
	}
	keep := func(names []Name) []Name {
		return slices.DeleteFunc(slices.Clone(names), func(name Name) bool { return !kept[name] })
	}
	head := Plan{
		Ready: keep(p.Ready), Blocked: keep(p.Blocked), Waves: [][]Name{}, CriticalPath: keep(p.CriticalPath),
		Cards:   slices.DeleteFunc(slices.Clone(p.Cards), func(node Node) bool { return !kept[node.Card] }),
		Edges:   slices.DeleteFunc(slices.Clone(p.Edges), func(edge Edge) bool { return !kept[edge.From] || !kept[edge.To] }),
		Omitted: p.Omitted + len(p.Cards) - len(kept),
	}
	for _, wave := range p.Waves {
		if wave = keep(wave); len(wave) > 0 {
			head.Waves = append(head.Waves, wave)
		}
	}
	return head
}

func namesOf(nodes []Node) []Name {
	names := make([]Name, len(nodes))
	for i, node := range nodes {
		names[i] = node.Card
	}
	return names
}

// CriticalPath is that of Plan.
func (g *Graph) CriticalPath() []Name { return g.longest(g.order()) }

// step is a vertex's place in the order of work.
type step struct {
	// depth counts the longest chain that ends in it. It is zero in and behind a cycle.
	depth int
	// after is the vertex before it in that chain.
	after   int
	stalled bool
}

// order is Kahn's algorithm over the blocking edges.
func (g *Graph) order() []step {
	steps, unmet, dependents := make([]step, len(g.vertices)), make([]int, len(g.vertices)), make([][]int, len(g.vertices))
	var queue []int
	for i, v := range g.vertices {
		if !v.open {
			continue
		}
		for n, blocker := range v.blockers {
			if g.edges[v.edges[n]].State == Blocking {
				unmet[i]++
				dependents[blocker] = append(dependents[blocker], i)
			}
		}
		if steps[i] = (step{after: -1, stalled: v.Stalled}); unmet[i] == 0 {
			queue = append(queue, i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		at := &steps[queue[0]]
		if at.depth = 1; at.after >= 0 {
			at.depth += steps[at.after].depth
		}
		// The queue is in order of depth, so a vertex's last blocker is its deepest.
		for _, i := range dependents[queue[0]] {
			steps[i].after, steps[i].stalled = queue[0], steps[i].stalled || at.stalled
			if unmet[i]--; unmet[i] == 0 {
				queue = append(queue, i)
			}
		}
	}
	return steps
}

func (g *Graph) longest(steps []step) []Name {
	path, last, depth := []Name{}, -1, 0
	for i, step := range steps {
		if step.depth > depth {
			last, depth = i, step.depth
		}
	}
	for ; last >= 0; last = steps[last].after {
		path = append(path, g.vertices[last].Card)
	}
	slices.Reverse(path)
	return path
}
