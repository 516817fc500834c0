package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
)

// KeyLost is the answer when GitHub has created an App whose key cannot be stored.
type KeyLost struct {
	App   App
	Cause error
}

func (e *KeyLost) Error() string {
	return fmt.Sprintf("GitHub created the App %s, but its key could not be stored: %v", e.App.Slug, e.Cause)
}

func (e *KeyLost) Unwrap() error { return e.Cause }

// HasKey reports whether the key that a code stands for is stored.
func (f *Flow) HasKey(ctx context.Context, code string) (bool, error) {
	stored, err := f.Vault.Load(ctx)
	if errors.Is(err, ErrNoApp) {
		return false, nil
	}
	return stored.has(access.HashOf(code)), err
}

// Created takes GitHub's answer to a Proposal, and stores the App's credentials.
// It returns ErrSpentCode also while an earlier call is still waiting for them.
func (f *Flow) Created(ctx context.Context, code, sealed string) error {
	if known, err := f.HasKey(ctx, code); known || err != nil {
		return err
	}
	chosen, err := f.unseal(ctx, sealed)
	if err != nil {
		return err
	}
	vacant := f.isVacant(ctx)

	// GitHub gives the key out once, so a closed tab must not interrupt this.
	ctx = context.WithoutCancel(ctx)
	made, err := f.GitHub.Convert(ctx, code)
	if errors.Is(err, ErrSpentCode) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", forge.ErrNoAnswer, err)
	}
	made.Code = access.HashOf(code)
	made.Accounts = chosen.Others
	if !made.Accounts.CoversAccount(made.Owner) {
		made.Accounts = append(made.Accounts, strings.ToLower(string(made.Owner)))
	}
	made.GitHub = f.Site
	made.PublicURL = f.PublicURL
	if !chosen.Webhooks {
		made.WebhookSecret = ""
	}
	if err := f.keep(ctx, made, vacant); err != nil {
		return &KeyLost{App: made.App, Cause: err}
	}
	return nil
}

// isVacant reports whether the App in use is known not to be installed. One that
// is has cards, although setup stays open until the operator comes back to it.
func (f *Flow) isVacant(ctx context.Context) bool {
	stored, err := f.Vault.Load(ctx)
	if err != nil {
		return errors.Is(err, ErrNoApp)
	}
	candidate, installed := f.examine(ctx, stored)
	return !installed && candidate.Unanswered == nil
}

// keep stores a new App beside any others. It takes a vacant place, unless setup has finished meanwhile.
func (f *Flow) keep(ctx context.Context, made Credentials, vacant bool) error {
	first := made
	first.Provisional = true
	err := f.Vault.Save(ctx, first)
	if errors.Is(err, ErrVaultChanged) {
		err = f.revise(ctx, func(stored Credentials) Credentials {
			stored.Spares = slices.Insert(stored.Spares, 0, made)
			if vacant && stored.Provisional {
				return stored.preferring(made.ID)
			}
			return stored
		})
	}
	if err == nil {
		return nil
	}
	// A save can fail after it has taken effect, as when its answer is lost.
	if stored, unread := f.Vault.Load(ctx); unread == nil && stored.has(made.Code) {
		return nil
	}
	return err
}

// maxRevisionTries is far more than there can be tabs that race.
const maxRevisionTries = 20

// revise changes the stored credentials, and starts again if another process has done so first.
func (f *Flow) revise(ctx context.Context, change func(Credentials) Credentials) error {
	for range maxRevisionTries {
		stored, err := f.Vault.Load(ctx)
		if err != nil {
			return err
		}
		revised := change(stored)
		revised.Revision = stored.Revision + 1
		if err := f.Vault.Save(ctx, revised); !errors.Is(err, ErrVaultChanged) {
			return err
		}
	}
	return ErrVaultChanged
}

// all lists the App in use and then its spares, each on its own.
func (c Credentials) all() []Credentials {
	spares := c.Spares
	c.Keeping = Keeping{}
	return append([]Credentials{c}, spares...)
}

// has reports whether one of the Apps came for this code.
func (c Credentials) has(code access.Hash) bool {
	return slices.ContainsFunc(c.all(), func(app Credentials) bool { return app.Code == code })
}

// preferring puts one of the Apps in use, and keeps the others as spares.
func (c Credentials) preferring(id int64) Credentials {
	apps := c.all()
	at := slices.IndexFunc(apps, func(app Credentials) bool { return app.ID == id })
	if at < 0 {
		return c
	}
	preferred := apps[at]
	preferred.Keeping = c.Keeping
	preferred.Spares = slices.Delete(apps, at, at+1)
	return preferred
}
