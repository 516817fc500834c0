package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/session"
)

const (
	// keyPatience is how long setup waits for GitHub to hand over a new App's key. On Lambda it is 40 to 50 seconds. After
	// that, the key may be lost.
	//
	//drover:limit signin
	keyPatience = 5 * time.Minute
	// leastPatience is the shortest wait for which a code is spent.
	leastPatience = 40 * time.Second
	// keyMargin is the end of a request with a deadline, which is left for storing the key.
	keyMargin = 7 * time.Second
)

// VaultFailure is the answer when the vault cannot take a key. Nothing is lost, and the step can be taken again.
type VaultFailure struct {
	// Held is the App whose key waits for the vault. It is nil if no key has been fetched.
	Held *App
	// InMemory is true if the store has failed too, so that only this process has the key.
	InMemory bool
	Cause    error
}

func (e *VaultFailure) Error() string { return fmt.Sprint("cannot store the App's key: ", e.Cause) }

func (e *VaultFailure) Unwrap() error { return e.Cause }

// checkVault comes before each step that leads to a key.
func (f *Flow) checkVault(ctx context.Context) error {
	_, err := f.Vault.Load(ctx)
	if err == nil || errors.Is(err, ErrNoApp) {
		err = f.Vault.Check(ctx)
	}
	if err != nil {
		return &VaultFailure{Cause: err}
	}
	return nil
}

// conversion is where the store holds a key for the vault, encrypted with the code that only the browser has.
func (f *Flow) conversion(code string) session.Submission {
	return session.NewSubmission(code, CreatedPath, f.Now().Add(linkLife))
}

// fetchKey spends a code, and gives the same credentials to every later call until releaseKey.
func (f *Flow) fetchKey(ctx context.Context, code string) (made Credentials, inMemory bool, err error) {
	if held, found := f.heldKeys.Load(code); found {
		return held.(Credentials), true, nil
	}
	patience := keyPatience
	if deadline, bounded := ctx.Deadline(); bounded {
		patience = min(patience, time.Until(deadline)-keyMargin)
	}
	if patience < leastPatience {
		// A database that had to wake has used this request up. The next one has all its time.
		return Credentials{}, false, session.ErrUnderWay
	}
	answer, err := f.sessions().TryOnce(ctx, f.conversion(code), patience, func(ctx context.Context) ([]byte, error) { return f.convert(ctx, code) })
	if answer == nil {
		return Credentials{}, false, err
	}
	inMemory = err != nil
	if err := json.Unmarshal(answer, &made); err != nil {
		return Credentials{}, false, err
	}
	if inMemory {
		f.heldKeys.Store(code, made)
	}
	return made, inMemory, nil
}

func (f *Flow) convert(ctx context.Context, code string) ([]byte, error) {
	if err := f.checkVault(ctx); err != nil {
		return nil, err
	}
	made, err := f.GitHub.Convert(ctx, code)
	if errors.Is(err, ErrSpentCode) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", forge.ErrNoAnswer, err)
	}
	return json.Marshal(made)
}

// releaseKey is for a key that the vault has.
func (f *Flow) releaseKey(ctx context.Context, code string) {
	f.heldKeys.Delete(code)
	_ = f.sessions().Forget(ctx, f.conversion(code)) // It expires anyway.
}
