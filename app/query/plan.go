package query

import (
	"context"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// Wait is an edge as the store has it.
type Wait struct {
	From, On Party
	// OnName is the blocker's repository, for one that is none of the service's.
	OnName forge.RepoName
	Origin board.Origin
	Seen   board.BlockerState
}

// Party is one end of a Wait. Only a card has a lane and a title.
type Party struct {
	board.Key
	Lane  board.Lane
	Title string
}

// Unfiled is a card whose issue has yet to be created.
type Unfiled struct {
	Party
	Name string
	// Remote is the board of one that is dispatched to a remote.
	Remote forge.RepoName
}

// PlanQuery asks for the plan of some boards.
type PlanQuery struct {
	Where
	Local  bool   `json:"local,omitempty" query:"local" doc:"Leave the remotes' own dependencies out."`
	Format string `json:"format,omitempty" query:"format" doc:"json, unless table or mermaid is asked for."`
}

// Plan is a plan, in the format that was asked for.
type Plan struct {
	portfolio.Plan
	format, text string
}

// Text is empty for JSON.
func (p Plan) Text() string { return p.text }

// Render writes a plan in a format.
func Render(plan portfolio.Plan, format string) (Plan, error) {
	switch strings.ToLower(strings.TrimSpace(format)) {
	case "", "json":
		return Plan{Plan: plan}, nil
	case "table":
		return Plan{Plan: plan, format: format, text: plan.Table()}, nil
	case "mermaid":
		return Plan{Plan: plan, format: format, text: plan.Mermaid()}, nil
	}
	return Plan{}, Invalid.Errorf("unknown format %.40q: use json, table or mermaid", format)
}

// lingering is how long a plan still shows what a finished card waited for.
//
//drover:limit portfolio
const lingering = 7 * 24 * time.Hour

// Plan orders the cards that wait for others, and those others.
func (q *Queries) Plan(ctx context.Context, caller access.Caller, in PlanQuery) (Plan, error) {
	v, err := q.wideView(ctx, caller, in.Where, in.Local)
	if err != nil {
		return Plan{}, err
	}
	waits, err := q.Store.Waits(ctx, v.waitingRepos(), q.Now().Add(-lingering))
	if err != nil {
		return Plan{}, err
	}
	graph, err := q.graph(ctx, v, waits)
	if err != nil {
		return Plan{}, err
	}
	return Render(graph.Plan(), in.Format)
}

// waitingRepos are those whose cards' waits are read. Dispatches to remotes are under zero.
func (v *view) waitingRepos() []forge.RepoID {
	if len(v.remotes) == 0 {
		return v.visibleRepos()
	}
	return append(v.visibleRepos(), 0)
}

// graph takes the waits of every visible board, since those asked about may wait for any.
func (q *Queries) graph(ctx context.Context, v *view, waits []Wait) (*portfolio.Graph, error) {
	graph, err := q.graphOf(ctx, v, waits)
	if err != nil {
		return nil, err
	}
	for _, remote := range v.remotes {
		remote.addEdges(v.scope, graph)
	}
	if v.where != (Where{}) {
		graph = graph.For(v.where.takes)
	}
	return graph, nil
}

// graphOf leaves out an edge with an end that the caller cannot see. If that
// holds a card of theirs back, the card still shows as blocked.
func (q *Queries) graphOf(ctx context.Context, v *view, waits []Wait) (*portfolio.Graph, error) {
	filings, err := q.Store.Unfiled(ctx)
	if err != nil {
		return nil, err
	}
	former, err := q.Store.FormerBoards(ctx)
	if err != nil {
		return nil, err
	}
	unfiled := map[board.Key]Unfiled{}
	for _, filing := range filings {
		unfiled[filing.Key] = filing
	}
	node := func(repo forge.RepoName, party Party) portfolio.Node {
		ref := portfolio.Ref{Repo: repo, Number: party.Number}
		if party.Number < 0 {
			party, ref.Key = unfiled[party.Key].Party, unfiled[party.Key].Name
		}
		return portfolio.Node{Card: ref.Name(), Title: party.Title, Lane: party.Lane}
	}

	graph := portfolio.NewGraph(len(waits))
	for _, wait := range waits {
		home := unfiled[wait.From.Key].Remote
		if b := v.visible[wait.From.Repo]; b != nil {
			home = b.Repo
		} else if home == "" || !v.scope.Covers(home) {
			continue
		}
		repo, reachable, visible := v.placeOf(wait, former)
		from := node(home, wait.From)
		on := node(repo, wait.On)
		if state := portfolio.Judge(on.Lane, wait.Seen, reachable); visible {
			graph.Wait(from, on, state, wait.Origin)
		} else if state != portfolio.Satisfied {
			graph.Stall(from)
		}
	}
	return graph, nil
}

// placeOf gives a blocker's repository.
func (v *view) placeOf(wait Wait, former map[forge.RepoID]forge.RepoName) (repo forge.RepoName, reachable, visible bool) {
	if b := v.visible[wait.On.Repo]; b != nil {
		return b.Repo, b.State == board.Active, true
	}
	if name, isFormer := former[wait.On.Repo]; isFormer {
		return name, false, v.scope.Covers(name)
	}
	// Any other card is outside the scope, whatever name it was once known by.
	return wait.OnName, true, wait.On.Lane == "" && wait.OnName != "" && v.scope.Covers(wait.OnName)
}
