// Package portfolio works out what follows from cards waiting for each other:
// what can start, in which order, and where the longest chain runs. It does no I/O.
package portfolio

import (
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// State says whether an edge holds its dependent back.
type State string

// The states of an edge. All but Satisfied hold it back.
const (
	Satisfied State = "satisfied"
	Blocking  State = "blocking"
	// Unknown is a blocker that cannot be reached.
	Unknown State = "unknown"
	// Dangling is a blocker that will never be done: it is gone, or was dropped.
	Dangling State = "dangling"
)

// Planned stands in the place of a lane for a card whose issue has yet to be created.
const Planned board.Lane = "planned"

// Judge gives an edge's state from what is known of its blocker: its lane if it
// is a card, how it stood at the last look, and whether it can be looked at now.
func Judge(lane board.Lane, seen board.BlockerState, reachable bool) State {
	isOpenCard := lane != "" && !lane.Finished()
	switch {
	case lane == board.Done, seen == board.BlockerDone && !isOpenCard:
		return Satisfied
	case !reachable:
		return Unknown
	case isOpenCard:
		return Blocking
	case seen == board.BlockerDropped, seen == board.BlockerMissing, lane == board.Cancelled:
		return Dangling
	case seen == board.BlockerOpen:
		return Blocking
	}
	return Unknown
}

// Edge says that one card waits for another.
type Edge struct {
	From   Name         `json:"from" doc:"The card that waits."`
	To     Name         `json:"to" doc:"The card that it waits for."`
	State  State        `json:"state" enum:"satisfied,blocking,unknown,dangling" doc:"The blocker is done, is open, cannot be reached, or will never be done. All but satisfied hold the dependent back."`
	Origin board.Origin `json:"origin" enum:"link,github,text" doc:"Where it comes from: a link of Drover's, GitHub's own dependency, or the issue's text."`
}

// Node is a card that waits, or is waited for.
type Node struct {
	Card  Name       `json:"card" doc:"The card, as owner/repo#12."`
	Title string     `json:"title,omitempty" doc:"Its title."`
	Lane  board.Lane `json:"lane,omitempty" doc:"Absent for an issue that is no card, and planned for one that has yet to be created."`
	// Stalled cards are in no wave.
	Stalled bool `json:"stalled,omitempty" doc:"It waits, at some remove, for what is unknown, dangling, circular or out of your sight."`
}

// Graph collects nodes and edges.
type Graph struct {
	index    map[Name]int
	vertices []vertex
	edges    []Edge
}

type vertex struct {
	Node
	// edges are those from it, and blockers the vertices at their far ends.
	edges, blockers []int
	// open is true for one that is known to have work left.
	open bool
	// held is true for one that cannot start.
	held bool
}

// NewGraph is an empty graph with room for some edges.
func NewGraph(edges int) *Graph {
	return &Graph{index: make(map[Name]int, edges), vertices: make([]vertex, 0, 2*edges), edges: make([]Edge, 0, edges)}
}

func (g *Graph) add(node Node) int {
	at, known := g.index[node.Card]
	if !known {
		at = len(g.vertices)
		g.index[node.Card] = at
		g.vertices = append(g.vertices, vertex{Node: Node{Card: node.Card}})
	}
	if v := &g.vertices[at]; v.Lane == "" {
		v.Title, v.Lane = node.Title, node.Lane
	}
	return at
}

// Wait adds an edge, unless there is one between the two. A link stays a link
// when GitHub has a copy of it.
func (g *Graph) Wait(from, to Node, state State, origin board.Origin) {
	near, far := g.add(from), g.add(to)
	dependent, blocker := &g.vertices[near], &g.vertices[far]
	if n := slices.Index(dependent.blockers, far); n >= 0 {
		if origin == board.FromLink {
			g.edges[dependent.edges[n]].Origin = origin
		}
		return
	}
	dependent.edges, dependent.blockers = append(dependent.edges, len(g.edges)), append(dependent.blockers, far)
	g.edges = append(g.edges, Edge{From: from.Card, To: to.Card, State: state, Origin: origin})
	if from.Lane.Finished() {
		return
	}
	dependent.open, blocker.open = true, blocker.open || state == Blocking
	dependent.held = dependent.held || state != Satisfied
	dependent.Stalled = dependent.Stalled || state == Unknown || state == Dangling
}

// Stall records that a card waits for something which the graph must not show.
func (g *Graph) Stall(node Node) {
	if !node.Lane.Finished() {
		at := g.add(node)
		v := &g.vertices[at]
		v.open, v.held, v.Stalled = true, true, true
	}
}

// Describe gives a title and a lane to a card that an edge has only named.
func (g *Graph) Describe(node Node) {
	if _, known := g.index[node.Card]; known {
		g.add(node)
	}
}

// For keeps the cards of some boards, and all that they still wait for at any remove.
func (g *Graph) For(wanted func(forge.RepoName) bool) *Graph {
	part, kept := NewGraph(0), make([]bool, len(g.vertices))
	var queue []int
	for i, v := range g.vertices {
		if kept[i] = wanted(v.Card.Repo()); kept[i] {
			queue = append(queue, i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		v := g.vertices[queue[0]]
		for n, blocker := range v.blockers {
			edge, far := g.edges[v.edges[n]], g.vertices[blocker].Node
			if part.Wait(v.Node, far, edge.State, edge.Origin); v.open && edge.State == Blocking && !kept[blocker] {
				kept[blocker], queue = true, append(queue, blocker)
			}
		}
		if v.Stalled {
			part.Stall(v.Node)
		}
	}
	return part
}

// Path is a shortest way along the edges from one key to another, with both its
// ends, or nil if there is none.
func Path[Key comparable](waitsFor map[Key][]Key, from, to Key) []Key {
	cameFrom := map[Key]Key{from: from}
	for queue := []Key{from}; len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; at == to {
			path := []Key{at}
			for ; at != from; at = cameFrom[at] {
				path = append(path, cameFrom[at])
			}
			slices.Reverse(path)
			return path
		}
		for _, next := range waitsFor[queue[0]] {
			if _, seen := cameFrom[next]; !seen {
				cameFrom[next], queue = queue[0], append(queue, next)
			}
		}
	}
	return nil
}
