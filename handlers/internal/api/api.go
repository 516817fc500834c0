// Package api serves /api/v1.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/handlers/internal/bearer"
)

// API serves people and programs that hold a token.
type API struct {
	routes huma.API
	cases  catalog.UseCases
	tokens access.Tokens
	log    *slog.Logger
}

// New adds the OpenAPI document and the watch to mux. Offer adds the rest.
func New(mux *http.ServeMux, cases catalog.UseCases, tokens access.Tokens, log *slog.Logger) *API {
	config := huma.DefaultConfig("Drover", "1")
	config.OpenAPIPath = catalog.Prefix + "/openapi"
	// Huma's own page of docs loads its script from another host.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.Components.Schemas = newRegistry()
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	config.RejectUnknownQueryParameters = true
	config.Formats = map[string]huma.Format{"application/json": huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat, "text/plain": {Marshal: writeText, Unmarshal: huma.DefaultJSONFormat.Unmarshal}}

	own := http.NewServeMux()
	a := &API{routes: humago.New(own, config), cases: cases, tokens: tokens, log: log}
	a.routes.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		if caller, ok := a.authenticate(ctx); ok {
			next(huma.WithContext(ctx, bearer.With(ctx.Context(), caller)))
		}
	})
	a.offerWatch()
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		mux.Handle(method+" "+catalog.Prefix+"/", a.front(own))
	}
	return a
}

// front takes requests as people send them, and answers with a problem where there is no route.
func (a *API) front(routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := routes.Handler(r); pattern == "" {
			a.refuse(humago.NewContext(&huma.Operation{}, r, w), errNoRoute)
			return
		}
		r = r.Clone(r.Context())
		// Every body is JSON, also when curl -d calls it a form.
		r.Header.Set("Content-Type", "application/json")
		if r.Method == http.MethodDelete {
			moveBodyToQuery(r)
		}
		routes.ServeHTTP(w, r)
	})
}

var errNoRoute = query.NotFound.Errorf("no route has this method and path; %s/openapi.json lists them", catalog.Prefix)

const maxDeleteBody = 4 << 10

// moveBodyToQuery lets a link be removed with the body that made it.
func moveBodyToQuery(r *http.Request) {
	var fields map[string]string
	_ = json.NewDecoder(io.LimitReader(r.Body, maxDeleteBody)).Decode(&fields) // Without one, the route says what the query lacks.
	values := r.URL.Query()
	for name, value := range fields {
		values.Add(name, value)
	}
	r.URL.RawQuery = values.Encode()
}

func writeText(w io.Writer, body any) error {
	if text := catalog.TextOf(body); text != "" {
		_, err := io.WriteString(w, text)
		return err
	}
	return huma.DefaultJSONFormat.Marshal(w, body)
}

// authenticate answers the request itself unless it finds a caller.
func (a *API) authenticate(ctx huma.Context) (access.Caller, bool) {
	caller, err := bearer.Client(ctx.Context(), a.tokens, ctx.Header("Authorization"))
	if err != nil {
		ctx.SetHeader("WWW-Authenticate", "Bearer")
		a.refuse(ctx, err)
	}
	return caller, err == nil
}

// Guard lets through to another transport only those who would be let into this one.
func (a *API) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller, ok := a.authenticate(humago.NewContext(&huma.Operation{}, r, w)); ok {
			next.ServeHTTP(w, r.WithContext(bearer.With(r.Context(), caller)))
		}
	})
}

func (a *API) refuse(ctx huma.Context, err error) {
	problem := a.problem(ctx.Context(), err)
	_ = huma.WriteErr(a.routes, ctx, problem.Status, problem.Detail)
}

// problem is an error as RFC 9457 has it.
type problem struct {
	huma.ErrorModel
	Path []portfolio.Name `json:"path,omitempty" doc:"The cycle that a link would close."`
}

var statuses = map[query.Fault]int{query.Invalid: http.StatusUnprocessableEntity, query.NotFound: http.StatusNotFound, query.Conflict: http.StatusConflict}

func (a *API) problem(ctx context.Context, err error) *problem {
	p := &problem{ErrorModel: huma.ErrorModel{Detail: err.Error()}}
	switch refusal, refused := errors.AsType[*query.Error](err); {
	case refused:
		p.Status, p.Path = statuses[refusal.Fault], refusal.Path
	case errors.Is(err, access.ErrUnknownToken):
		p.Status = http.StatusUnauthorized
	case errors.Is(err, access.ErrWrongRole):
		p.Status = http.StatusForbidden
	default:
		if ctx.Err() == nil {
			a.log.Error("cannot serve the API", "error", err)
		}
		p.Status, p.Detail = http.StatusServiceUnavailable, catalog.Unavailable
	}
	p.Title = http.StatusText(p.Status)
	return p
}
