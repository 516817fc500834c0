// Package runnerapi serves the runner protocol of package job.
package runnerapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/handlers/internal/bearer"
)

// AttemptPattern matches job.Attempt.Path.
const AttemptPattern = "/runner/v1/jobs/{job}/attempts/{attempt}"

// maxMessage is the largest message of a runner's. A larger one gets 413.
//
//drover:limit requests bytes
const maxMessage = 4 << 20

// API serves runners.
type API struct {
	Dispatcher *dispatch.Dispatcher
	Tokens     access.Tokens
	Log        *slog.Logger
}

// nothing is the message of a call that takes or gives none.
type nothing struct{}

// Register adds the routes.
func (a *API) Register(mux *http.ServeMux) {
	mux.Handle("POST "+job.ClaimPath, call(a, func(ctx context.Context, token access.Token, _ job.Attempt, claim job.Claim) (job.Offer, error) {
		return a.Dispatcher.Claim(ctx, token, claim)
	}))
	mux.Handle("POST "+AttemptPattern+job.RenewPath, call(a, a.Dispatcher.Renew))
	mux.Handle("POST "+AttemptPattern+job.CredentialPath, call(a, func(ctx context.Context, token access.Token, id job.Attempt, _ nothing) (job.Credential, error) {
		return a.Dispatcher.Credential(ctx, token, id)
	}))
	mux.Handle("POST "+AttemptPattern+job.ImagesPath, call(a, func(ctx context.Context, token access.Token, id job.Attempt, _ nothing) (job.SignedImages, error) {
		return a.Dispatcher.Images(ctx, token, id)
	}))
	mux.Handle("POST "+AttemptPattern+job.ResultPath, tell(a, a.Dispatcher.Report))
	mux.Handle("POST "+AttemptPattern+job.TranscriptPath, tell(a, a.Dispatcher.Transcribe))
	mux.Handle("POST "+AttemptPattern+job.ExhibitPath, tell(a, a.Dispatcher.Exhibit))
	mux.Handle("POST "+AttemptPattern+job.RescuePath, tell(a, a.Dispatcher.Rescue))
	mux.Handle("POST "+AttemptPattern+job.DiscoveryPath, call(a, a.Dispatcher.Discover))
	mux.Handle("POST "+job.SessionsPath, call(a, func(ctx context.Context, token access.Token, _ job.Attempt, stored job.Cards) (job.Cards, error) {
		return a.Dispatcher.FinishedCards(ctx, token, stored)
	}))
	mux.Handle("POST "+job.HelloPath, call(a, func(ctx context.Context, token access.Token, _ job.Attempt, _ nothing) (job.Welcome, error) {
		return a.Dispatcher.Hello(ctx, token)
	}))
}

// tell is a call that gets no message back.
func tell[In any](a *API, take func(context.Context, access.Token, job.Attempt, In) error) http.HandlerFunc {
	return call(a, func(ctx context.Context, token access.Token, id job.Attempt, in In) (nothing, error) {
		return nothing{}, take(ctx, token, id, in)
	})
}

// AttemptOf reads the attempt in a request's path. A malformed one is zero,
// which names no attempt.
func AttemptOf(r *http.Request) job.Attempt {
	id, _ := strconv.ParseInt(r.PathValue("job"), 10, 64)
	number, _ := strconv.ParseInt(r.PathValue("attempt"), 10, 32)
	return job.Attempt{Job: job.ID(id), Number: int(number)}
}

func call[In, Out any](a *API, serve func(context.Context, access.Token, job.Attempt, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token, err := bearer.Runner(r, a.Tokens)
		if err != nil {
			a.fail(w, r, err)
			return
		}
		var in In
		// Read to its end: only then does the server notice a runner that hangs up.
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
		if _, takesNothing := any(in).(nothing); err == nil && !takesNothing {
			err = json.Unmarshal(body, &in)
		}
		if err != nil {
			a.fail(w, r, fmt.Errorf("%w: %w", dispatch.ErrInvalid, err))
			return
		}
		out, err := serve(r.Context(), token, AttemptOf(r), in)
		if err != nil {
			a.fail(w, r, err)
		} else if _, givesNothing := any(out).(nothing); givesNothing {
			w.WriteHeader(http.StatusNoContent)
		} else {
			reply(w, http.StatusOK, out)
		}
	}
}

func (a *API) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, detail := Explain(r, err, a.Log)
	reply(w, status, job.Problem{Detail: detail})
}

// Explain gives the status and the words that a runner gets for an error. The
// service's own failures are logged, and not told.
func Explain(r *http.Request, err error, log *slog.Logger) (status int, detail string) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		return http.StatusRequestEntityTooLarge, "the message is over 4 MB"
	case errors.Is(err, dispatch.ErrInvalid):
		return http.StatusBadRequest, err.Error()
	case errors.Is(err, access.ErrUnknownToken), errors.Is(err, access.ErrWrongRole):
		return http.StatusUnauthorized, err.Error()
	case dispatch.Fenced(err):
		return http.StatusConflict, err.Error()
	}
	if r.Context().Err() == nil {
		log.Error("cannot serve a runner", "path", r.URL.Path, "error", err)
	}
	return http.StatusServiceUnavailable, "the service cannot answer now; its log says why"
}

func reply[T any](w http.ResponseWriter, status int, message T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(message) // A runner that has gone asks again.
}
