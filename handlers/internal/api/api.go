// Package api serves /api/v1.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/handlers/internal/bearer"
)

const prefix = "/api/v1"

// API serves people and programs that hold a token.
type API struct {
	Cards  *query.Cards
	Tokens access.Tokens
	Log    *slog.Logger
}

type tokenKey struct{}

// Register adds the routes.
func (a *API) Register(mux *http.ServeMux) {
	config := huma.DefaultConfig("Drover", "1")
	config.OpenAPIPath = prefix + "/openapi"
	// Huma's own page of docs loads its script from another host.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	routes := humago.New(mux, config)
	routes.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		token, err := access.Authenticate(ctx.Context(), a.Tokens, bearer.Secret(ctx.Header("Authorization")), access.RoleRead)
		if err != nil {
			problem := a.problem(err)
			ctx.SetHeader("WWW-Authenticate", "Bearer")
			_ = huma.WriteErr(routes, ctx, problem.GetStatus(), problem.Error())
			return
		}
		next(huma.WithValue(ctx, tokenKey{}, token))
	})
	a.registerCards(routes)
}

func tokenOf(ctx context.Context) access.Token { return ctx.Value(tokenKey{}).(access.Token) }

func (a *API) problem(err error) huma.StatusError {
	switch {
	case errors.Is(err, access.ErrUnknownToken):
		return huma.Error401Unauthorized(err.Error())
	case errors.Is(err, access.ErrWrongRole):
		return huma.Error403Forbidden(err.Error())
	case errors.Is(err, query.ErrNoCard):
		return huma.Error404NotFound(err.Error())
	}
	a.Log.Error("cannot serve the API", "error", err)
	return huma.Error503ServiceUnavailable("the service cannot answer now; its log says why")
}
