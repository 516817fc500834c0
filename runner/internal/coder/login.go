package coder

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/login"
)

// loginPoll is how soon a session gets a login that someone else has refreshed.
//
//drover:limit coders
const loginPoll = time.Second

// maxNewLogins is how often a refused turn is taken up again with a new token.
//
//drover:limit coders
const maxNewLogins = 2

const afterNewLogin = "## Interrupted\n\nYour login had expired, and has been refreshed. You may have done part of what follows already. Carry on with it.\n\n"

// borrowedLogin is a session's copy of its coder's login. It is nil for a session
// that has no login, or that sees the user's own.
type borrowedLogin struct {
	loan    *login.Loan
	keeper  *login.Keeper
	refresh login.Refresh
}

// borrowLogin gives the agent a copy of the login if it needs one, and keeps that fresh until e is released.
func (c Coder) borrowLogin(ctx context.Context, options Options, e *equipment) error {
	if c.login.Path == "" || e.exposure != "" || e.access.Lends == nil {
		return nil
	}
	dir, err := e.tempDir(options.Sandbox)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "login")
	file := c.login
	file.Lends = e.access.Lends
	loan, err := file.Lend(path)
	if err != nil {
		return err
	}
	e.standIn(c.login.Path, path)

	open, stop := context.WithCancel(context.WithoutCancel(ctx))
	e.closers = append(e.closers, func() {
		stop()
		_ = loan.Close() // Nothing is left to write.
	})
	b := &borrowedLogin{loan: loan, keeper: options.Logins}
	e.login = b
	b.refresh = func(lock *os.File) error {
		err := c.refreshLogin(context.WithoutCancel(ctx), options, lock)
		if err != nil {
			options.Log.Warn("the run that refreshes a coder's login failed", "coder", c.Name, "error", err)
		}
		return err
	}
	_ = b.keeper.Maintain(ctx, loan, b.refresh) // The old token may still work.
	go b.maintain(open)
	return nil
}

func (b *borrowedLogin) maintain(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(loginPoll):
			_ = b.keeper.Maintain(ctx, b.loan, b.refresh) // The old token may still work.
		}
	}
}

// retrying runs try, and again with a new token if its provider refuses the old one.
func (b *borrowedLogin) retrying(ctx context.Context, try func(again bool) error) error {
	if b == nil {
		return try(false)
	}
	for tries := 0; ; tries++ {
		version := b.loan.Update()
		err := asRefusal(try(tries > 0))
		refusal, refused := errors.AsType[*ProviderError](err)
		if !refused || refusal.Cause != job.LoggedOut || tries == maxNewLogins {
			return err
		}
		replaced, refreshErr := b.keeper.Replace(ctx, b.loan, version, b.refresh)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if replaced {
			continue
		}
		// A provider that cannot be reached has not logged anyone out.
		if failure, ok := errors.AsType[*job.Failure](refreshErr); ok && failure.Class == job.Infrastructure {
			return failure
		}
		return err
	}
}

// asRefusal reads how OpenCode fails on an expired token. It asks the token host
// even without a refresh token, and a session may not reach that host.
func asRefusal(err error) error {
	failure, ok := errors.AsType[*job.Failure](err)
	if ok && strings.Contains(failure.Reason, "Proxy refused to open a tunnel") {
		return &ProviderError{Cause: job.LoggedOut, Words: "its token has expired"}
	}
	return err
}
