package catalog

import (
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/query"
)

// WatchPath is the route that streams what Diff tells.
const WatchPath = "/portfolio/watch"

// The operations that change nothing.
var (
	Boards = Operation[query.BoardsQuery, query.BoardPage]{Run: UseCases.Boards, About: About{
		Name: "list_boards", Method: http.MethodGet, Path: "/boards", Title: "List boards",
		Summary: "Lists the boards, one for each repository, with the number of cards in each lane.",
	}}
	Cards = Operation[query.CardsQuery, query.CardPage]{Run: UseCases.Cards, About: About{
		Name: "read_board", Method: http.MethodGet, Path: "/cards", Title: "Read a board",
		Summary: "Lists the cards of one board or of many as small rows, filtered and in pages.",
	}}
	Card = Operation[query.CardQuery, query.Card]{Run: UseCases.Card, About: About{
		Name: "get_card", Method: http.MethodGet, Path: "/cards/{owner}/{repo}/{number}", Title: "Read one card",
		Summary: "Gives all of one card: what it waits for, its spec and requirements, dependencies, attempts, cost and history.",
	}}
	Transcript = Operation[query.TranscriptQuery, query.Transcript]{Run: UseCases.Transcript, About: About{
		Name: "get_transcript", Method: http.MethodGet, Path: "/transcript", Title: "Read a card's transcript",
		Summary: "Gives the next part of what the coders and the gate did for a card.",
	}}
	Trial = Operation[query.TrialQuery, query.Trial]{Run: UseCases.Trial, About: About{
		Name: "get_trial", Method: http.MethodGet, Path: "/trials", Title: "Read a trial",
		Summary: "Tells how the trial of a rung stands, with the next part of its transcript, and in the end its result.",
	}}
	Rollup = Operation[query.RollupQuery, query.Rollup]{Run: UseCases.Rollup, About: About{
		Name: "rollup", Method: http.MethodGet, Path: "/portfolio/rollup", Title: "Roll the boards up",
		Summary: "Start here. Gives each board's lane counts and only the cards that are blocked, need a person or lie on the critical path, with throughput, cycle time and spend.",
	}}
	Plan = Operation[query.PlanQuery, query.Plan]{Run: UseCases.Plan, About: About{
		Name: "plan", Method: http.MethodGet, Path: "/portfolio/plan", Title: "Plan across boards",
		Summary: "Orders the cards that wait for each other: what can start now, what is blocked, the waves, and the critical path.",
	}}
	Diff = Operation[query.DiffQuery, query.Diff]{Run: UseCases.Diff, About: About{
		Name: "diff", Method: http.MethodGet, Path: "/portfolio/diff", Title: "Tell what has changed",
		Summary: "Lists what has changed since a cursor. Save the new cursor once you have dealt with the events.",
	}}
	Remotes = Operation[struct{}, query.RemoteList]{Run: UseCases.Remotes, About: About{
		Name: "list_remotes", Method: http.MethodGet, Path: "/remotes", Role: access.RoleAdmin, Title: "List remotes",
		Summary: "Lists the other Drovers whose boards join this one's, whether they answer, and what waits to be sent to them. Takes the scope *.",
	}}
)
