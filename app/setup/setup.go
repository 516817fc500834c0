// Package setup creates Drover's GitHub App through GitHub's manifest flow, and
// says what that App needs. Each step may be taken by another process.
//
// A second tab, or a second try, makes a second App. The key of each is kept,
// and the one that is installed becomes the service's.
package setup

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/session"
)

// Store is the store as setup needs it.
type Store interface {
	session.Store
	// AddSetupLink stores a link, or renews it. One that was revoked stays so.
	AddSetupLink(ctx context.Context, link access.Token) error
	// SetupLinks lists those that are not revoked.
	SetupLinks(ctx context.Context) ([]access.Token, error)
	// CloseSetup removes every link.
	CloseSetup(ctx context.Context) error
	MarkDue(ctx context.Context, subjects ...due.Subject) error
}

// Errors of a Host.
var (
	ErrSpentCode = errors.New("GitHub's code for the new App is used, or over an hour old")
	ErrAppGone   = errors.New("GitHub does not accept the App's key")
)

// Host is GitHub as setup needs it.
type Host interface {
	// Convert trades the manifest flow's code for the new App. It works once, and waits for as long as ctx.
	Convert(ctx context.Context, code string) (Credentials, error)
	// Installations returns ErrAppGone for an App that has been deleted.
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
	Now       func() time.Time

	// heldKeys has, by their codes, the credentials that the store could not hold, as on a full disk.
	heldKeys sync.Map
}
