package session

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/forge"
)

// CallbackPath is where GitHub sends people back to. The App must list it.
const CallbackPath = "/signin/github/callback"

const (
	// Recheck is how long GitHub's word on a person's access is believed, and so how soon lost access ends.
	//
	//drover:limit signin
	Recheck = 2 * time.Minute
	// personLife is how long a person stays signed in. GitHub's token lasts as long, so no refresh token is ever kept.
	//
	//drover:limit signin
	personLife = 8 * time.Hour
)

// Refusals of a person.
var (
	ErrWrongState = errors.New("this answer from GitHub does not belong to a sign-in that this browser began")
	// ErrRefused is wrapped by GitHub's no to a code or a token.
	ErrRefused = errors.New("GitHub refused the sign-in")
	// ErrNoAccess is for someone who could see nothing.
	ErrNoAccess = errors.New("you have access to no repository that this Drover serves")
)

// Host is GitHub, asked in a person's name.
type Host interface {
	AuthorizeURL(attempt Attempt) string
	Exchange(ctx context.Context, attempt Attempt, code string) (token string, err error)
	// Identify gives the token's holder, and what they and the App both reach in the accounts that are served.
	Identify(ctx context.Context, token string, served accounts.List) (forge.Login, Reach, error)
}

// Attempt is a sign-in under way. The browser keeps it, so a stranger's visit stores nothing.
type Attempt struct {
	// State ties GitHub's answer to the browser, and Verifier the code to the attempt (PKCE).
	State, Verifier string
	// Base is the service's address as the browser knows it.
	Base string
}

// Callback is the attempt's redirect URI.
func (a Attempt) Callback() string { return a.Base + CallbackPath }

// Begin gives the address on GitHub at which the person goes on.
func (s *Sessions) Begin(base string) (attempt Attempt, address string) {
	attempt = Attempt{State: rand.Text(), Verifier: rand.Text() + rand.Text(), Base: base}
	return attempt, s.GitHub.AuthorizeURL(attempt)
}

// Finish takes GitHub's answer.
func (s *Sessions) Finish(ctx context.Context, attempt Attempt, state, code string) (Ticket, error) {
	if state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(attempt.State)) == 0 {
		return Ticket{}, ErrWrongState
	}
	ticket := newTicket(s.Now().Add(personLife))
	token, err := s.GitHub.Exchange(ctx, attempt, code)
	if err != nil {
		return Ticket{}, blameGitHub(err)
	}
	session, err := s.identify(ctx, token, Session{Kind: Person})
	if err != nil {
		return Ticket{}, err
	}
	box, err := boxFor(ticket.Secret)
	if err != nil {
		return Ticket{}, err
	}
	session.SealedToken = box.Seal(nil, nil, []byte(token), nil)
	return s.open(ctx, ticket, session)
}

func (s *Sessions) identify(ctx context.Context, token string, session Session) (Session, error) {
	list, err := s.Store.AccountList(ctx)
	if err != nil {
		return Session{}, err
	}
	session.CheckedAt = s.Now()
	session.Login, session.Reach, err = s.GitHub.Identify(ctx, token, list.Under(s.Accounts))
	if err != nil {
		return Session{}, blameGitHub(err)
	}
	if len(session.Reach.Read) == 0 {
		return Session{}, ErrNoAccess
	}
	return session, nil
}

// blameGitHub marks any failure of a call but a plain no.
func blameGitHub(err error) error {
	if errors.Is(err, ErrRefused) {
		return err
	}
	return fmt.Errorf("%w: %w", forge.ErrNoAnswer, err)
}

// recheck lets nobody in while GitHub cannot be asked, and ends no session for that.
func (s *Sessions) recheck(ctx context.Context, secret string, session Session) (Session, error) {
	if s.GitHub == nil {
		return Session{}, ErrSignedOut
	}
	box, err := boxFor(secret)
	if err != nil {
		return Session{}, err
	}
	token, err := box.Open(nil, nil, session.SealedToken, nil)
	if err == nil {
		session, err = s.identify(ctx, string(token), session)
	}
	switch {
	case errors.Is(err, ErrRefused), errors.Is(err, ErrNoAccess):
		return Session{}, errors.Join(ErrSignedOut, s.SignOut(ctx, secret))
	case err != nil:
		return Session{}, fmt.Errorf("ask GitHub what a person may see: %w", err)
	}
	return session, s.Store.UpdateSession(ctx, session)
}

func boxFor(secret string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "drover session token", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
