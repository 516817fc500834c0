package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/handlers/internal/bearer"
)

type response[Out any] struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Body        Out
}

type posted[In any] struct{ Body In }

type postedWithKey[In any] struct {
	Key  string `header:"Idempotency-Key" doc:"The same as idempotency_key in the body."`
	Body In
}

// keyed is an input that has an idempotency key.
type keyed interface{ DefaultKey(key string) }

type cardPath struct {
	Owner  string `path:"owner" maxLength:"100" doc:"The account."`
	Repo   string `path:"repo" maxLength:"100" doc:"The repository's name."`
	Number string `path:"number" maxLength:"101" doc:"The number of the issue or pull request, or @KEY for a dispatch."`
}

// Offer adds an operation's route.
func Offer[In, Out any](a *API, op catalog.Operation[In, Out]) {
	_, isKeyed := any(new(In)).(keyed)
	switch onCard, isOnCard := any(op).(catalog.Operation[query.CardQuery, Out]); {
	case isOnCard && op.ReadOnly():
		route(a, onCard, func(path *cardPath) query.CardQuery {
			return query.CardQuery{Card: portfolio.NameAt(forge.RepoName(path.Owner+"/"+path.Repo), path.Number)}
		})
	case op.Method != http.MethodPost:
		route(a, op, func(in *In) In { return *in })
	case isKeyed:
		route(a, op, func(request *postedWithKey[In]) In {
			any(&request.Body).(keyed).DefaultKey(request.Key)
			return request.Body
		})
	default:
		route(a, op, func(request *posted[In]) In { return request.Body })
	}
}

func route[Request, In, Out any](a *API, op catalog.Operation[In, Out], inputOf func(*Request) In) {
	responses := map[string]*huma.Response{}
	huma.Register(a.routes, huma.Operation{
		OperationID: op.Name, Method: op.Method, Path: catalog.Prefix + op.Path, DefaultStatus: op.Status, Summary: op.Title, Description: op.Description(),
		Responses: responses, MaxBodyBytes: catalog.MaxRequest,
	}, func(ctx context.Context, request *Request) (*response[Out], error) {
		out, err := op.Run(a.cases, ctx, bearer.Caller(ctx), inputOf(request))
		switch {
		case err != nil:
			return nil, a.problem(ctx, err)
		case catalog.TextOf(out) != "":
			return &response[Out]{ContentType: "text/plain; charset=utf-8", Body: out}, nil
		}
		return &response[Out]{ContentType: "application/json", Body: out}, nil
	})
	describe[Out](a.routes.OpenAPI().Components.Schemas, responses)
}
