package setup

import (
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

// Candidate is an App that setup has made, and that is not yet installed where it should be.
type Candidate struct {
	App
	// Accounts are those on which it may be installed.
	Accounts access.Scope
	// Elsewhere are a few other accounts on which it is.
	Elsewhere []forge.Login
	// Gone is true once GitHub refuses its key, and Unanswered is why GitHub could not be asked.
	Gone       bool
	Unanswered error
}

const maxElsewhere = 3

// Progress is how far setup has come.
type Progress struct {
	// Candidates has the newest first, and those that are gone last. It is empty until an App is made.
	Candidates []Candidate
	// Ticket is the operator's, once setup is done.
	Ticket *session.Ticket
}

// Advance takes setup as far as it can go. Once an App is installed it closes
// setup, and signs the visitor in. Every other visitor then gets ErrClosed.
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
	var living, gone []Candidate
	for _, credentials := range stored.all() {
		candidate, installed := f.examine(ctx, credentials)
		switch {
		case installed:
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
func (f *Flow) examine(ctx context.Context, credentials Credentials) (candidate Candidate, installed bool) {
	candidate = Candidate{App: credentials.App, Accounts: credentials.Accounts}
	installations, err := f.GitHub.Installations(ctx, credentials)
	candidate.Gone = errors.Is(err, ErrAppGone)
	if !candidate.Gone {
		candidate.Unanswered = err
	}
	for _, installation := range installations[:min(len(installations), maxElsewhere)] {
		candidate.Elsewhere = append(candidate.Elsewhere, installation.Account)
	}
	return candidate, slices.ContainsFunc(installations, func(i board.Installation) bool { return credentials.Accounts.CoversAccount(i.Account) })
}

// finish closes setup last, so that the next visit repeats what has failed.
func (f *Flow) finish(ctx context.Context, visitor Visitor, app App) (Progress, error) {
	err := f.revise(ctx, func(stored Credentials) Credentials {
		if stored.Provisional {
			stored = stored.preferring(app.ID)
		}
		stored.Provisional = false
		return stored
	})
	if err != nil {
		return Progress{}, err
	}
	if err := f.Store.MarkDue(ctx, due.App()); err != nil {
		return Progress{}, err
	}
	ticket, err := f.sessions().AdmitOperator(ctx, visitor.sessionSecret())
	if err != nil {
		return Progress{}, err
	}
	return Progress{Ticket: &ticket}, f.Store.CloseSetup(ctx)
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
