package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/handlers/internal/bearer"
)

const eventStream = "text/event-stream"

type watchRequest struct {
	query.DiffQuery
	LastEventID query.Cursor `header:"Last-Event-ID" doc:"Takes the place of since."`
}

func (a *API) offerWatch() {
	change := a.routes.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[query.Change](), true, "")
	huma.Register(a.routes, huma.Operation{
		OperationID: "watch", Method: http.MethodGet, Path: catalog.Prefix + catalog.WatchPath, Summary: "Watch what changes",
		Description: "Streams the events of diff as server-sent events, from now on unless a cursor or a consumer is given. The stream may end at any time; go on from the last id. Role: read.",
		Responses: map[string]*huma.Response{"200": {
			Description: "The data of each event.", Content: map[string]*huma.MediaType{eventStream: {Schema: change}},
		}},
	}, func(_ context.Context, request *watchRequest) (*huma.StreamResponse, error) {
		request.Since = cmp.Or(request.LastEventID, request.Since)
		return &huma.StreamResponse{Body: func(ctx huma.Context) { a.watch(ctx, request.DiffQuery) }}, nil
	})
}

func (a *API) watch(ctx huma.Context, in query.DiffQuery) {
	_, w := humago.Unwrap(ctx)
	started := false
	err := a.cases.Watch(ctx.Context(), bearer.Caller(ctx.Context()), in, func(diff query.Diff) error {
		if _, err := bearer.Client(ctx.Context(), a.tokens, ctx.Header("Authorization")); err != nil {
			return err // It has been revoked meanwhile.
		}
		var text bytes.Buffer
		if !started {
			started = true
			w.Header().Set("Content-Type", eventStream)
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Accel-Buffering", "no")
			fmt.Fprintf(&text, "retry: %d\n\n", max(a.cases.Pace, time.Second).Milliseconds())
		}
		for _, change := range diff.Events {
			data, err := json.Marshal(change)
			if err != nil {
				return err
			}
			fmt.Fprintf(&text, "id: %s\ndata: %s\n\n", change.Cursor, data)
		}
		// An id alone is no event, and tells a client that has had none where it stands.
		if len(diff.Events) == 0 {
			fmt.Fprintf(&text, "id: %s\n\n", diff.Cursor)
		}
		if _, err := text.WriteTo(w); err != nil || a.cases.Pace > 0 {
			return err
		}
		return http.NewResponseController(w).Flush()
	})
	if err != nil && !started {
		a.refuse(ctx, err)
	}
}
