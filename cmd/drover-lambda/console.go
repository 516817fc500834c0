package main

import (
	"context"
	"time"

	"github.com/drover/drover/app/session"
)

// consoleLink is `drover console` for an operator who may invoke the worker.
func (f *function) consoleLink(ctx context.Context) (string, error) {
	credentials, err := f.flow.Vault.Load(ctx)
	if err != nil {
		return "", err
	}
	if err := f.openStore(ctx); err != nil {
		return "", err
	}
	return (&session.Sessions{Store: f.store, Now: time.Now}).NewLink(ctx, credentials.PublicURL)
}
