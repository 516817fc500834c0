// Package session signs people in to the console, and says what each may do
// there. It keeps nothing in memory, so any process can take any request.
package session

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/forge"
)

// Kind says how a session came about.
type Kind string

// The kinds of session.
const (
	// Person has signed in with GitHub.
	Person Kind = "person"
	// Operator has used a Link.
	Operator Kind = "operator"
	// Link opens nothing. It can be traded, once, for an Operator's session.
	Link Kind = "link"
)

// Session is a signed-in browser, without the secret in its cookie. It is stored as JSON.
type Session struct {
	Hash      access.Hash `json:"-"`
	Kind      Kind        `json:"kind"`
	ExpiresAt time.Time   `json:"expires_at"`

	// The rest is a Person's. Reach is what GitHub said at CheckedAt.
	Login     forge.Login `json:"login,omitempty"`
	Reach     Reach       `json:"reach,omitzero"`
	CheckedAt time.Time   `json:"checked_at,omitzero"`
	// SealedToken is their token for GitHub, which only the cookie's secret opens.
	SealedToken []byte `json:"sealed_token,omitempty"`
}

// Reach lists the repositories that a person can read, and those that they can write to.
type Reach struct {
	Read  access.Scope `json:"read"`
	Write access.Scope `json:"write"`
}

// Reader is the caller for questions.
func (s Session) Reader() access.Caller {
	if s.Kind == Operator {
		return access.Operator()
	}
	return access.Caller{Who: s.Login, Role: access.RoleRead, Scope: s.Reach.Read}
}

// Writer is the caller for actions. A person's scope names repositories one by
// one, so it never reaches what bears on the whole service.
func (s Session) Writer() access.Caller {
	if s.Kind == Operator {
		return access.Operator()
	}
	return access.Caller{Who: s.Login, Role: access.RoleAdmin, Scope: s.Reach.Write}
}

// ErrSignedOut is the answer for a secret that is unknown, used or expired.
var ErrSignedOut = errors.New("not signed in")

// Store keeps sessions until they expire.
type Store interface {
	accounts.Source
	AddSession(ctx context.Context, session Session) error
	// Session returns ErrSignedOut when there is none.
	Session(ctx context.Context, hash access.Hash) (Session, error)
	// UpdateSession does not bring back one that has ended.
	UpdateSession(ctx context.Context, session Session) error
	// EndSession returns ErrSignedOut to all callers but the first.
	EndSession(ctx context.Context, hash access.Hash) error

	submissionStore
}

// Sessions is the ways in and out.
type Sessions struct {
	Store Store
	// GitHub is nil when the service lacks the App's client id and secret.
	GitHub   Host
	Accounts access.Scope
	Now      func() time.Time
}

// Ticket is what a browser is given.
type Ticket struct {
	Secret    string
	ExpiresAt time.Time
}

func newTicket(expiresAt time.Time) Ticket { return Ticket{Secret: rand.Text(), ExpiresAt: expiresAt} }

func (s *Sessions) open(ctx context.Context, ticket Ticket, session Session) (Ticket, error) {
	session.Hash, session.ExpiresAt = access.HashOf(ticket.Secret), ticket.ExpiresAt
	return ticket, s.Store.AddSession(ctx, session)
}

// Resume finds a browser's session, and asks GitHub again if that is due.
func (s *Sessions) Resume(ctx context.Context, secret string) (Session, error) {
	session, err := s.Store.Session(ctx, access.HashOf(secret))
	switch {
	case err != nil:
		return Session{}, err
	case session.Kind == Link:
		return Session{}, ErrSignedOut
	case session.Kind == Person && s.Now().Sub(session.CheckedAt) >= Recheck:
		return s.recheck(ctx, secret, session)
	}
	return session, nil
}

// SignOut ends a session, if there is one.
func (s *Sessions) SignOut(ctx context.Context, secret string) error {
	if err := s.Store.EndSession(ctx, access.HashOf(secret)); !errors.Is(err, ErrSignedOut) {
		return err
	}
	return nil
}
