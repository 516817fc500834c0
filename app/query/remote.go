package query

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// Remote is another Drover, as it was last seen.
type Remote struct {
	RemoteState
	Snapshot Snapshot
}

// RemoteState says whether a remote answers.
type RemoteState struct {
	Name         string    `json:"name" doc:"Its name here."`
	URL          string    `json:"url,omitempty" doc:"The address of its service."`
	Up           bool      `json:"up" doc:"It answers, and takes this Drover's token."`
	TokenRefused bool      `json:"token_refused,omitempty" doc:"It answers, and does not take the token."`
	SeenAt       time.Time `json:"seen_at,omitzero" doc:"When it last answered."`
	Problem      string    `json:"problem,omitempty" doc:"Why it is not up."`
	Queued       []Queued  `json:"queued,omitempty" doc:"The dispatches and commands that it has yet to take."`
}

// Trouble follows the name of a remote that is not up, in a sentence that anyone may read.
func (s RemoteState) Trouble() string {
	switch {
	case s.TokenRefused:
		return TokenRefused.Predicate()
	case s.SeenAt.IsZero():
		return "has not answered yet"
	}
	return "does not answer"
}

// Snapshot is what a remote said of its own boards, under its own names.
type Snapshot struct {
	Rollup Rollup         `json:"rollup"`
	Plan   portfolio.Plan `json:"plan"`
}

// absurd is more than any day's figure, and small enough for sums to stay finite.
const absurd = 1e12

// Check refuses figures that would spoil every sum that they entered.
func (s Snapshot) Check() error {
	for _, day := range s.Rollup.Days {
		if day.Done < 0 || max(float64(day.Done), math.Abs(day.CycleSeconds), math.Abs(day.CostUSD)) > absurd {
			return fmt.Errorf("its figures for %.10q are impossible", day.Date)
		}
	}
	return nil
}

// RemoteList is every remote.
type RemoteList struct {
	Remotes []RemoteState `json:"remotes" doc:"All the remotes."`
}

// identity is a digest, since the store's own number keeps the keys of relayed requests from being guessed.
func (q *Queries) identity(ctx context.Context) (string, error) {
	number, err := q.Store.Identity(ctx)
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, number))), err
}

// Remotes lists the remotes, with their addresses and problems.
func (q *Queries) Remotes(ctx context.Context, caller access.Caller, _ struct{}) (RemoteList, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return RemoteList{}, err
	}
	remotes, err := q.Store.Remotes(ctx)
	if err != nil {
		return RemoteList{}, err
	}
	list := RemoteList{Remotes: []RemoteState{}}
	for _, remote := range remotes {
		list.Remotes = append(list.Remotes, remote.RemoteState)
	}
	return list, q.addQueued(ctx, list.Remotes, caller.Scope.Covers)
}

// remoteStates leaves out the addresses and problems, which are the operator's to know.
func (q *Queries) remoteStates(ctx context.Context, v *view) ([]RemoteState, error) {
	var states []RemoteState
	for _, r := range v.remotes {
		if v.scope.Unlimited() || slices.ContainsFunc(v.scope, func(entry string) bool { return strings.HasPrefix(entry, r.Name+":") }) {
			states = append(states, RemoteState{Name: r.Name, Up: r.Up, TokenRefused: r.TokenRefused, SeenAt: r.SeenAt})
		}
	}
	return states, q.addQueued(ctx, states, v.takes)
}

func (q *Queries) addQueued(ctx context.Context, states []RemoteState, wanted func(forge.RepoName) bool) error {
	if len(states) == 0 {
		return nil
	}
	queued, err := q.Store.Queued(ctx)
	for i := range states {
		for _, waiting := range queued {
			if repo := waiting.Card.Repo(); portfolio.RemoteOf(repo) == states[i].Name && wanted(repo) {
				states[i].Queued = append(states[i].Queued, waiting)
			}
		}
	}
	return err
}

// here gives one of the remote's repositories the name that it has in this service.
func (r Remote) here(repo forge.RepoName) forge.RepoName { return portfolio.OnRemote(r.Name, repo) }

func (r Remote) boards() (boards []Board) {
	for _, b := range r.Snapshot.Rollup.Boards {
		if b.Repo = r.here(b.Repo); !r.Up {
			b.State = unknown
		}
		boards = append(boards, b.Board)
	}
	return boards
}

// rows gives none while the remote is down, since nobody should act on old news.
func (r Remote) rows(v *view) (rows []Row) {
	visible := func(repo forge.RepoName) bool { return v.scope.Covers(r.here(repo)) }
	for _, b := range r.Snapshot.Rollup.Boards {
		if !r.Up || !v.takes(r.here(b.Repo)) {
			continue
		}
		for _, row := range b.Cards {
			row.Repo, row.NextAction = r.here(b.Repo), portfolio.Conceal(row.NextAction, visible)
			if row.Card = (portfolio.Ref{Repo: row.Repo, Number: row.Number}).Name(); row.Blocked != nil {
				row.Blocked = &Blocked{Class: row.Blocked.Class, Reason: portfolio.Conceal(row.Blocked.Reason, visible)}
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// days are sums over all the remote's boards, so they count only in a view of them all.
func (r Remote) days(v *view) []portfolio.Day {
	if slices.ContainsFunc(r.Snapshot.Rollup.Boards, func(b BoardRollup) bool { return !v.takes(r.here(b.Repo)) }) {
		return nil
	}
	return r.Snapshot.Rollup.Days
}

func (r Remote) addEdges(scope access.Scope, graph *portfolio.Graph) {
	nodes := map[portfolio.Name]portfolio.Node{}
	for _, node := range r.Snapshot.Plan.Cards {
		there := node.Card
		node.Card = portfolio.Name(r.Name) + ":" + there
		nodes[there] = node
		if graph.Describe(node); node.Stalled && isOwn(there) && scope.Covers(node.Card.Repo()) {
			graph.Stall(node)
		}
	}
	for _, edge := range r.Snapshot.Plan.Edges {
		from, to := nodes[edge.From], nodes[edge.To]
		if !r.Up && edge.State != portfolio.Satisfied {
			edge.State = portfolio.Unknown
		}
		switch {
		case !scope.Covers(from.Card.Repo()):
		case isOwn(edge.To) && scope.Covers(to.Card.Repo()):
			graph.Wait(from, to, edge.State, edge.Origin)
		case edge.State != portfolio.Satisfied:
			graph.Stall(from)
		}
	}
}

// isOwn is false for a card of a remote's remote, which has no name here.
func isOwn(there portfolio.Name) bool { return !strings.Contains(string(there.Repo()), ":") }
