package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
)

// CardPath names a card in a URL. Huma reads only exported embedded types.
type CardPath struct {
	Owner  string `path:"owner" maxLength:"100"`
	Repo   string `path:"repo" maxLength:"100"`
	Number int    `path:"number" minimum:"1" maximum:"2147483647"`
}

func (p CardPath) repo() board.RepoName { return board.RepoName(p.Owner + "/" + p.Repo) }

func (a *API) registerCards(routes huma.API) {
	type response struct{ Body query.Card }
	huma.Register(routes, huma.Operation{
		OperationID: "get-card", Method: http.MethodGet, Path: prefix + "/cards/{owner}/{repo}/{number}",
		Summary: "Read one card",
	}, func(ctx context.Context, path *CardPath) (*response, error) {
		card, err := a.Cards.Card(ctx, tokenOf(ctx).Scope, path.repo(), path.Number)
		if err != nil {
			return nil, a.problem(err)
		}
		return &response{Body: card}, nil
	})
}
