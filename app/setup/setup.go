// Package setup creates Drover's GitHub App through GitHub's manifest flow, and
// says what that App needs. It keeps nothing in memory, so each step may be
// taken by another process.
package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// Store is the store as setup needs it.
type Store interface {
	// AddSetupLink stores a link, or renews it. One that was revoked stays so.
	AddSetupLink(ctx context.Context, link access.Token) error
	// SetupLinks lists those that are not revoked.
	SetupLinks(ctx context.Context) ([]access.Token, error)
	// CloseSetup removes every link and stores these tokens, or returns ErrClosed.
	CloseSetup(ctx context.Context, tokens ...access.Token) error
	MarkDue(ctx context.Context, subjects ...due.Subject) error
}

// ErrSpentCode is the answer to a code that GitHub does not know.
var ErrSpentCode = errors.New("GitHub's code for the new App is used, or over an hour old")

// Host is GitHub as setup needs it.
type Host interface {
	// Convert trades the manifest flow's code for the new App. It works once.
	Convert(ctx context.Context, code string) (Credentials, error)
	Installations(ctx context.Context, credentials Credentials) ([]board.Installation, error)
}

// Flow leads the holder of a link from nothing to an installed App.
type Flow struct {
	Vault  Vault
	Store  Store
	GitHub Host
	Site   Site
	// PublicURL is where GitHub reaches the service, or empty for one that polls.
	PublicURL string
	// HasRunner is true when a runner comes with the service.
	HasRunner bool
	Now       func() time.Time
}

// Created takes GitHub's answer to a Proposal, and stores the App's credentials.
func (f *Flow) Created(ctx context.Context, code, sealed string) error {
	chosen, err := f.unseal(ctx, sealed)
	if err != nil {
		return err
	}
	if _, err := f.Vault.Load(ctx); err == nil {
		return ErrAppExists
	} else if !errors.Is(err, ErrNoApp) {
		return err
	}
	// GitHub gives the key out once, so a closed tab must not interrupt this.
	ctx = context.WithoutCancel(ctx)
	credentials, err := f.GitHub.Convert(ctx, code)
	if err != nil {
		return err
	}
	credentials.Accounts = chosen.Others
	if !credentials.Accounts.CoversAccount(credentials.Owner) {
		credentials.Accounts = append(credentials.Accounts, strings.ToLower(string(credentials.Owner)))
	}
	credentials.GitHub, credentials.PublicURL = f.Site, f.PublicURL
	if !chosen.Webhooks {
		credentials.WebhookSecret = ""
	}
	if err := f.Vault.Save(ctx, credentials); err != nil {
		return fmt.Errorf("GitHub created the App, but its key could not be stored; delete the App at %s and start again: %w",
			f.Site.AppSettings(credentials.App), err)
	}
	return nil
}

// Stage is the step that setup has reached.
type Stage string

// The stages, in order.
const (
	Create  Stage = "create"
	Install Stage = "install"
	Done    Stage = "done"
)

// Progress is how far setup has come.
type Progress struct {
	Stage Stage
	App   App
	// Installed and Awaited part the allowed accounts.
	Installed, Awaited []string
	// RunnerToken is the secret of a new token, when Done without a runner.
	RunnerToken string
}

// Advance takes setup as far as it can go. It gives Done once, and closes setup.
func (f *Flow) Advance(ctx context.Context, secret string) (Progress, error) {
	if err := f.Admit(ctx, secret); err != nil {
		return Progress{}, err
	}
	credentials, err := f.Vault.Load(ctx)
	if errors.Is(err, ErrNoApp) {
		return Progress{Stage: Create}, nil
	} else if err != nil {
		return Progress{}, err
	}
	// GitHub is asked, because the installation named in its redirect can be forged.
	installations, err := f.GitHub.Installations(ctx, credentials)
	if err != nil {
		return Progress{}, fmt.Errorf("the App is created and stored, but its installations cannot be read; reload this page: %w", err)
	}
	progress := Progress{Stage: Install, App: credentials.App}
	for _, account := range credentials.Accounts {
		if slices.ContainsFunc(installations, func(i board.Installation) bool { return i.Account.Is(forge.Login(account)) }) {
			progress.Installed = append(progress.Installed, account)
		} else {
			progress.Awaited = append(progress.Awaited, account)
		}
	}
	if len(progress.Installed) > 0 {
		progress.Stage = Done
		progress.RunnerToken, err = f.finish(ctx)
	}
	return progress, err
}

func (f *Flow) finish(ctx context.Context) (runnerToken string, err error) {
	if err := f.Store.MarkDue(ctx, due.App()); err != nil {
		return "", err
	}
	if f.HasRunner {
		return "", f.Store.CloseSetup(ctx)
	}
	token, secret, err := access.NewToken("runner", access.RoleRunner, access.Everywhere(), f.Now())
	if err != nil {
		return "", err
	}
	token.Name += "-" + string(token.Hash[:6]) // The operator may have taken the plain name.
	return secret, f.Store.CloseSetup(ctx, token)
}
