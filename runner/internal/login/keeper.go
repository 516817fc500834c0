package login

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// lockPoll is how often a session that waits for another's refresh looks again.
const lockPoll = 100 * time.Millisecond

// Refresh runs the agent on the user's own login, so that it refreshes it. The
// agent must be kept from ending early, and lock must stay open while it lives.
type Refresh func(lock *os.File) error

// Keeper decides when logins are refreshed. Its zero value is ready for use.
type Keeper struct {
	// tried holds each token that a refresh has been run for. An agent refreshes
	// only the tokens that it uses, so others would stay due for ever.
	tried sync.Map
}

type token struct {
	path   string
	expiry int64
}

// Maintain updates a loan, and refreshes a login that is about to expire.
func (k *Keeper) Maintain(ctx context.Context, loan *Loan, refresh Refresh) error {
	return k.refreshWhile(ctx, loan, refresh, func() bool {
		loan.Update()
		return slices.ContainsFunc(loan.due(), func(t token) bool {
			_, tried := k.tried.Load(t)
			return !tried
		})
	})
}

// Replace seeks a successor for a version of a loan that the provider has refused,
// and reports whether the loan now has one.
func (k *Keeper) Replace(ctx context.Context, loan *Loan, refused int, refresh Refresh) (bool, error) {
	err := k.refreshWhile(ctx, loan, refresh, func() bool { return loan.Update() == refused && len(loan.expiries()) > 0 })
	return loan.Update() != refused, err
}

// refreshWhile runs one refresh, unless someone else's ends the need first. Runners
// take turns by a lock on the login's folder, because some agents have no lock.
func (k *Keeper) refreshWhile(ctx context.Context, loan *Loan, refresh Refresh, needed func() bool) error {
	if !needed() {
		return nil
	}
	lock, err := os.Open(filepath.Dir(loan.file.Path))
	if err != nil {
		return err
	}
	for isTaken(lock) {
		select {
		case <-ctx.Done():
			return errors.Join(context.Cause(ctx), lock.Close())
		case <-time.After(lockPoll):
		}
		if !needed() {
			return lock.Close()
		}
	}
	if !needed() {
		return lock.Close()
	}
	// A refresh that has begun is never stopped, or its new token would be lost.
	due := loan.due()
	ended := make(chan error, 1)
	go func() {
		err := refresh(lock)
		for _, t := range due {
			k.tried.Store(t, true)
		}
		ended <- errors.Join(err, lock.Close())
	}()
	return awaitRefresh(ctx, loan, ended)
}

// awaitRefresh passes a new token on as soon as it is saved, which may be long
// before the agent ends.
func awaitRefresh(ctx context.Context, loan *Loan, ended <-chan error) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lockPoll):
			loan.Update()
		case err := <-ended:
			loan.Update()
			return err
		}
	}
}

// isTaken takes the lock if it is free. A file system without such locks leaves
// only the agents' own.
func isTaken(lock *os.File) bool {
	return errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// due returns the tokens that the agent would refresh now.
func (l *Loan) due() []token {
	var due []token
	for _, expiry := range l.expiries() {
		if !expiry.IsZero() && time.Until(expiry) < l.file.Margin {
			due = append(due, token{path: l.file.Path, expiry: expiry.UnixMilli()})
		}
	}
	return due
}
