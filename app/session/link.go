package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/drover/drover/app/access"
)

// Where the operator's link leads, and the part of its query that holds the secret.
const (
	LinkPath      = "/signin/link"
	LinkParameter = "key"
)

const (
	// linkLife is how long the operator's one-time link works. That limits the worth of one that is found in an old terminal
	// or log.
	//
	//drover:limit signin
	linkLife = time.Hour
	// operatorLife is how long the operator stays signed in.
	//
	//drover:limit signin
	operatorLife = 7 * 24 * time.Hour
)

// NewLink makes a link that signs the operator in to the service at base.
func (s *Sessions) NewLink(ctx context.Context, base string) (string, error) {
	ticket, err := s.open(ctx, newTicket(s.Now().Add(linkLife)), Session{Kind: Link})
	return base + LinkPath + "?" + LinkParameter + "=" + ticket.Secret, err
}

// CheckLink returns ErrSignedOut for a link that would not work. It does not use it up.
func (s *Sessions) CheckLink(ctx context.Context, secret string) error {
	link, err := s.Store.Session(ctx, access.HashOf(secret))
	if err != nil || link.Kind != Link {
		return cmp.Or(err, ErrSignedOut)
	}
	return nil
}

// UseLink works once.
func (s *Sessions) UseLink(ctx context.Context, secret string) (Ticket, error) {
	if err := s.CheckLink(ctx, secret); err != nil {
		return Ticket{}, err
	}
	if err := s.Store.EndSession(ctx, access.HashOf(secret)); err != nil {
		return Ticket{}, err
	}
	return s.AdmitOperator(ctx, rand.Text())
}

// AdmitOperator opens a session for someone who has proved to be the operator. Doing so again changes nothing.
func (s *Sessions) AdmitOperator(ctx context.Context, secret string) (Ticket, error) {
	return s.open(ctx, Ticket{Secret: secret, ExpiresAt: s.Now().Add(operatorLife)}, Session{Kind: Operator})
}
