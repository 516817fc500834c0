package console

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/portfolio"
)

// The measures of a drawing, in pixels.
const (
	boxWidth, boxHeight = 212, 54
	columnGap, rowGap   = 56, 14
	margin              = 4
)

// maxBoxes is how many cards the graph draws, the critical path first. A reader could not follow more.
//
//drover:limit console
const maxBoxes = 40

// drawing is a plan laid out from left to right, in the order of work.
type drawing struct {
	Width, Height int
	Boxes         []*box
	Arrows        []arrow
	// Omitted counts the cards that did not fit.
	Omitted int
}

type box struct {
	portfolio.Node
	X, Y, Width, Height int
	Critical            bool
	// Waits are its edges to other boxes.
	Waits []portfolio.Edge

	column int
}

// arrow leads from a card to one that waits for it.
type arrow struct {
	portfolio.Edge
	Path     string
	Critical bool
}

// draw stacks the groups of connected cards, that of the critical path first.
func draw(plan portfolio.Plan) (d drawing) {
	groups, boxes := choose(plan)
	for _, edge := range plan.Edges {
		if from := boxes[edge.From]; from != nil && boxes[edge.To] != nil {
			from.Waits = append(from.Waits, edge)
		}
	}
	for _, group := range groups {
		d.place(group, boxes)
	}
	step := map[portfolio.Name]int{}
	for i, name := range plan.CriticalPath {
		step[name] = i + 1
	}
	for _, b := range d.Boxes {
		b.Critical = step[b.Card] > 0
		for _, edge := range b.Waits {
			d.Arrows = append(d.Arrows, arrow{Edge: edge, Path: curve(boxes[edge.To], b), Critical: step[edge.To] > 0 && step[edge.To]+1 == step[edge.From]})
		}
	}
	d.Omitted = len(plan.Cards) - len(d.Boxes)
	return d
}

// choose spreads out from the critical path, and then from other cards, the unfinished first.
func choose(plan portfolio.Plan) (groups [][]*box, boxes map[portfolio.Name]*box) {
	nodes, neighbours := map[portfolio.Name]portfolio.Node{}, map[portfolio.Name][]portfolio.Name{}
	for _, edge := range plan.Edges {
		neighbours[edge.From], neighbours[edge.To] = append(neighbours[edge.From], edge.To), append(neighbours[edge.To], edge.From)
	}
	seeds := [][]portfolio.Name{plan.CriticalPath}
	for _, name := range plan.Blocked {
		seeds = append(seeds, []portfolio.Name{name})
	}
	for _, node := range plan.Cards {
		nodes[node.Card], seeds = node, append(seeds, []portfolio.Name{node.Card})
	}
	boxes = map[portfolio.Name]*box{}
	for _, seed := range seeds {
		var group []*box
		for queue := slices.Clip(seed); len(queue) > 0 && len(boxes) < maxBoxes; queue = queue[1:] {
			if name := queue[0]; boxes[name] == nil {
				boxes[name] = &box{Node: nodes[name], Width: boxWidth, Height: boxHeight}
				group, queue = append(group, boxes[name]), append(queue, neighbours[name]...)
			}
		}
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups, boxes
}

// place puts a group below the others, and each box to the right of all that it waits for.
func (d *drawing) place(group []*box, boxes map[portfolio.Name]*box) {
	ranked := map[*box]bool{}
	var rank func(*box) int
	rank = func(b *box) int {
		if !ranked[b] {
			ranked[b] = true // before its blockers, so that a cycle ends
			for _, edge := range b.Waits {
				b.column = max(b.column, rank(boxes[edge.To])+1)
			}
		}
		return b.column
	}
	top, rows := d.Height+margin, map[int]int{}
	if len(d.Boxes) > 0 {
		top += rowGap
	}
	for _, b := range group {
		column := rank(b)
		b.X, b.Y = margin+column*(boxWidth+columnGap), top+rows[column]*(boxHeight+rowGap)
		rows[column]++
		d.Width, d.Height = max(d.Width, b.X+boxWidth+margin), max(d.Height, b.Y+boxHeight+margin)
	}
	d.Boxes = append(d.Boxes, group...)
}

// curve passes the columns in between in the gap below a row, where no box hides it.
func curve(from, to *box) string {
	const bend = columnGap / 2
	x, y := from.X+boxWidth, from.Y+boxHeight/2
	path := fmt.Sprintf("M%d %d", x, y)
	sweep := func(toX, toY int) {
		path += fmt.Sprintf("C%d %d %d %d %d %d", x+bend, y, toX-bend, toY, toX, toY)
		x, y = toX, toY
	}
	if to.column != from.column+1 {
		sweep(x+columnGap, min(from.Y, to.Y)+boxHeight+rowGap/2)
		x = to.X - columnGap
		path += fmt.Sprintf("H%d", x)
	}
	sweep(to.X, to.Y+boxHeight/2)
	return path
}
