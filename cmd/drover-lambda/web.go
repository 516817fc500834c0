package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/aws"
)

// webMargin is for waking the worker, and for the answer.
const webMargin = 3 * time.Second

// serve answers one request. The process is frozen after that, so whatever the
// request has made due is handed to the worker first.
func (f *function) serve(ctx context.Context, event events.LambdaFunctionURLRequest) (events.LambdaFunctionURLResponse, error) {
	marked := f.store.DueChanged()
	requestCtx, cancel := leaving(ctx, webMargin)
	defer cancel()
	response := aws.ServeURL(requestCtx, f, event)
	select {
	case <-marked:
		if err := f.queue.Wake(ctx, time.Time{}); err != nil {
			slog.Error("cannot wake the worker; the work waits for its next run", "error", err)
		}
	default:
	}
	return response, nil
}

func (f *function) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := f.prepare(r); err != nil {
		slog.Error("cannot serve a request", "path", r.URL.Path, "error", err)
		http.Error(w, "the service cannot answer now; its log says why", http.StatusServiceUnavailable)
		return
	}
	f.drover.Handler.ServeHTTP(w, r)
}

// prepare does what a resident service does at its start, for the requests that need it.
func (f *function) prepare(r *http.Request) error {
	if r.URL.Path == setup.WebhookPath {
		return nil // GitHub gives up sooner than a database wakes.
	}
	if err := f.openStore(r.Context()); err != nil {
		return err
	}
	// A function cannot be told its own URL: that is made after it.
	f.flow.PublicURL = cmp.Or(f.settings.publicURL, "https://"+r.Host)
	if r.URL.Path != setup.Path || !r.URL.Query().Has(setup.LinkParameter) {
		return nil
	}
	secret, err := f.account.Secret(r.Context(), f.settings.linkSecret)
	// A stranger's guess must not start the link's day.
	if err != nil || access.HashOf(secret) != access.HashOf(r.URL.Query().Get(setup.LinkParameter)) {
		return err
	}
	if err := f.flow.OpenOnce(r.Context(), secret); !errors.Is(err, setup.ErrClosed) {
		return err
	}
	return nil
}
