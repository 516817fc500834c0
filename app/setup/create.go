package setup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
)

// vaultTimeout ends a save that hangs, so that the page can say what to mend.
const vaultTimeout = 15 * time.Second

// Created takes GitHub's answer to a Proposal, and stores the App's credentials.
// After session.ErrUnderWay or a *VaultFailure, a later call goes on from there.
func (f *Flow) Created(ctx context.Context, visitor Visitor, code, sealed string) error {
	if f.hasKey(ctx, code) {
		return nil
	}
	err := f.storeKey(ctx, visitor, code, sealed)
	// Another call may have been quicker, and a save can fail after it has taken effect.
	if err != nil && !f.hasKey(ctx, code) {
		return err
	}
	f.releaseKey(context.WithoutCancel(ctx), code)
	return nil
}

func (f *Flow) hasKey(ctx context.Context, code string) bool {
	stored, err := f.Vault.Load(ctx)
	return err == nil && stored.has(access.HashOf(code))
}

func (f *Flow) storeKey(ctx context.Context, visitor Visitor, code, sealed string) error {
	chosen, err := f.unseal(ctx, sealed)
	if err != nil {
		return err
	}
	made, inMemory, err := f.fetchKey(ctx, code)
	if err != nil {
		return err
	}
	made.Code = access.HashOf(code)
	made.Maker = access.HashOf(visitor.Browser)
	made.Accounts = chosen.Others
	if !made.Accounts.CoversAccount(made.Owner) {
		made.Accounts = append(made.Accounts, strings.ToLower(string(made.Owner)))
	}
	made.GitHub = f.Site
	made.PublicURL = f.PublicURL
	if !chosen.Webhooks {
		made.WebhookSecret = ""
	}

	// A closed tab must not interrupt this.
	ctx = context.WithoutCancel(ctx)
	if err := f.keep(ctx, made, f.isVacant(ctx)); err != nil {
		return &VaultFailure{Held: &made.App, InMemory: inMemory, Cause: err}
	}
	return nil
}

// isVacant reports whether the App in use is known not to be installed. One that is may have cards.
func (f *Flow) isVacant(ctx context.Context) bool {
	stored, err := f.Vault.Load(ctx)
	if err != nil {
		return errors.Is(err, ErrNoApp)
	}
	inUse := f.examine(ctx, stored)
	return inUse.installation == nil && inUse.Unanswered == nil
}

// keep stores a new App beside any others. It takes a vacant place, unless setup has finished meanwhile.
func (f *Flow) keep(ctx context.Context, made Credentials, vacant bool) error {
	ctx, cancel := context.WithTimeout(ctx, vaultTimeout)
	defer cancel()
	first := made
	first.Provisional = true
	if err := f.Vault.Save(ctx, first); !errors.Is(err, ErrVaultChanged) {
		return err
	}
	return f.revise(ctx, func(stored Credentials) Credentials {
		if stored.has(made.Code) {
			return stored
		}
		stored.Spares = slices.Insert(stored.Spares, 0, made)
		if vacant && stored.Provisional {
			return stored.preferring(made.ID)
		}
		return stored
	})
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
