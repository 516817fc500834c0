package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/aws"
	"github.com/drover/drover/infra/github"
	"github.com/drover/drover/store"
)

// function is what lasts from one invocation to the next. Lambda gives a process
// one at a time, so nothing here is locked.
type function struct {
	settings settings
	account  *aws.Account
	queue    *aws.Queue
	store    *store.Store
	flow     *setup.Flow
	drover   *service.Awaiting
	accounts accountCopy
	migrated bool
}

func newFunction(ctx context.Context, s settings) (*function, error) {
	account, err := aws.Connect(ctx)
	if err != nil {
		return nil, err
	}
	location, err := account.Secret(ctx, s.storeSecret)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(location, "://") {
		return nil, errors.New("the store's secret must hold a postgres:// URL")
	}
	f := &function{settings: s, account: account, queue: account.Queue(s.queueURL), accounts: accountCopy{account: account, id: s.accountsSecret}}
	if f.store, err = store.New(location, time.Now); err != nil {
		return nil, err
	}
	f.flow = &setup.Flow{Vault: account.Vault(s.appSecret), Store: f.store, GitHub: github.Registrar{URLs: s.github}, Site: setup.Site(s.github), Now: time.Now}
	f.drover = service.Await(service.Config{
		Store: f.store, Hints: f.queue, AccountCopy: f.accounts,
		Poll: s.poll, Keep: s.keep, Pace: s.pace, PushLimit: aws.MaxBody, Now: time.Now, Log: slog.Default(),
	}, f.flow, f.credentials)
	return f, nil
}

// openStore comes before whatever uses the database.
func (f *function) openStore(ctx context.Context) error {
	if f.migrated {
		return nil
	}
	if err := f.store.Migrate(ctx); err != nil {
		return fmt.Errorf("open the store: %w", err)
	}
	f.migrated = true
	return nil
}

// leaving ends a context this long before the invocation's deadline, at which
// Lambda kills the process.
func leaving(ctx context.Context, margin time.Duration) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithDeadline(ctx, deadline.Add(-margin))
}
