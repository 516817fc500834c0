package setup

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/session"
)

// Visitor is a browser that has opened a link.
type Visitor struct {
	Secret string
	// Browser is random, and tells this browser from others that have the link.
	Browser string
}

// sessionSecret follows from the visitor, so that a browser which misses the last
// answer of setup can ask again. The link alone does not give it.
func (v Visitor) sessionSecret() string {
	return string(access.HashOf("session\n" + v.Browser + "\n" + v.Secret))
}

// Candidate is an App that setup has made.
type Candidate struct {
	App
	// Accounts are those on which it may be installed.
	Accounts access.Scope
	// Elsewhere are a few other accounts on which it is.
	Elsewhere []forge.Login
	// Gone is true once GitHub refuses its key, and Unanswered is why GitHub could not be asked.
	Gone       bool
	Unanswered error

	// installation is the earliest on one of Accounts, if there is one.
	installation *board.Installation
}

const maxElsewhere = 3

// Progress is how far setup has come.
type Progress struct {
	// Candidates has the App in use first, and those that are gone last. It is empty until an App is made.
	Candidates []Candidate
	// Ticket is the operator's, once setup is done.
	Ticket *session.Ticket
}

// Advance takes setup as far as it can go. Once an App is installed it closes
// setup, and signs in a visitor who made the App or has come in time. Every other
// visitor gets ErrClosed.
func (f *Flow) Advance(ctx context.Context, visitor Visitor) (Progress, error) {
	err := f.Admit(ctx, visitor.Secret)
	switch {
	case errors.Is(err, ErrClosed):
		return f.resume(ctx, visitor)
	case err != nil:
		return Progress{}, err
	case visitor.Browser == "":
		return Progress{}, ErrWrongLink
	}
	stored, err := f.Vault.Load(ctx)
	if errors.Is(err, ErrNoApp) {
		return Progress{}, nil
	} else if err != nil {
		return Progress{}, err
	}
	var inUse Candidate
	var living, gone []Candidate
	for i, credentials := range stored.all() {
		candidate := f.examine(ctx, credentials)
		if i == 0 {
			inUse = candidate
		}
		switch {
		// No spare takes the place of an App that may be installed too, and have cards.
		case candidate.installation != nil && inUse.Unanswered == nil:
			if f.isLate(candidate) && credentials.Maker != access.HashOf(visitor.Browser) {
				return Progress{}, f.closeUnattended(ctx, candidate.App)
			}
			return f.finish(context.WithoutCancel(ctx), visitor, candidate.App)
		case candidate.Gone:
			gone = append(gone, candidate)
		default:
			living = append(living, candidate)
		}
	}
	return Progress{Candidates: slices.Concat(living, gone)}, nil
}

// examine asks GitHub, because the installation named in its redirect can be forged.
func (f *Flow) examine(ctx context.Context, credentials Credentials) Candidate {
	candidate := Candidate{App: credentials.App, Accounts: credentials.Accounts}
	installations, err := f.GitHub.Installations(ctx, credentials)
	candidate.Gone = errors.Is(err, ErrAppGone)
	if !candidate.Gone {
		candidate.Unanswered = err
	}
	for _, installation := range installations {
		switch {
		case credentials.Accounts.CoversAccount(installation.Account):
			if candidate.installation == nil || installation.CreatedAt.Before(candidate.installation.CreatedAt) {
				candidate.installation = &installation
			}
		case len(candidate.Elsewhere) < maxElsewhere:
			candidate.Elsewhere = append(candidate.Elsewhere, installation.Account)
		}
	}
	return candidate
}

// isLate reports whether an App has been installed for so long that the link no longer counts.
func (f *Flow) isLate(candidate Candidate) bool {
	return candidate.installation != nil && f.Now().Sub(candidate.installation.CreatedAt) > installedLinkLife
}

// finish closes setup last, so that the next visit repeats what has failed.
func (f *Flow) finish(ctx context.Context, visitor Visitor, app App) (Progress, error) {
	if err := f.adopt(ctx, app); err != nil {
		return Progress{}, err
	}
	ticket, err := f.sessions().AdmitOperator(ctx, visitor.sessionSecret())
	if err != nil {
		return Progress{}, err
	}
	return Progress{Ticket: &ticket}, f.Store.CloseSetup(ctx)
}

// closeUnattended finishes setup without signing anyone in. It returns ErrClosed once it has.
func (f *Flow) closeUnattended(ctx context.Context, app App) error {
	if err := f.adopt(ctx, app); err != nil {
		return err
	}
	return cmp.Or(f.Store.CloseSetup(ctx), ErrClosed)
}

// adopt makes an App the service's for good.
func (f *Flow) adopt(ctx context.Context, app App) error {
	err := f.revise(ctx, func(stored Credentials) Credentials {
		if stored.Provisional {
			stored = stored.preferring(app.ID)
		}
		stored.Provisional = false
		return stored
	})
	if err != nil {
		return err
	}
	return f.Store.MarkDue(ctx, due.App())
}

func (f *Flow) resume(ctx context.Context, visitor Visitor) (Progress, error) {
	found, err := f.sessions().Resume(ctx, visitor.sessionSecret())
	if errors.Is(err, session.ErrSignedOut) {
		return Progress{}, ErrClosed
	} else if err != nil {
		return Progress{}, err
	}
	return Progress{Ticket: &session.Ticket{Secret: visitor.sessionSecret(), ExpiresAt: found.ExpiresAt}}, nil
}

func (f *Flow) sessions() *session.Sessions { return &session.Sessions{Store: f.Store, Now: f.Now} }

// Made lists the Apps whose keys are stored, for the holder of a link.
func (f *Flow) Made(ctx context.Context, secret string) (apps []App, err error) {
	if err := f.Admit(ctx, secret); err != nil {
		return nil, err
	}
	stored, err := f.Vault.Load(ctx)
	if errors.Is(err, ErrNoApp) {
		return nil, nil
	}
	for _, credentials := range stored.all() {
		apps = append(apps, credentials.App)
	}
	return apps, err
}
