// Package access says who may use the service: the operator's accounts, and the
// bearer tokens of runners and API clients.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// secretPrefix lets people and secret scanners tell what they have found.
const secretPrefix = "drv_"

// Role says what a token may do.
type Role string

// The roles of tokens. From read on, each includes those before it.
const (
	// RoleRunner is for a runner. It claims jobs and reports on them, and cannot use the API.
	RoleRunner Role = "runner"
	// RoleRead may read, watch and keep cursors.
	RoleRead Role = "read"
	// RoleDispatch may also dispatch, command, link, onboard, propose lessons and run routines.
	RoleDispatch Role = "dispatch"
	// RoleAdmin may also pause and resume. With no limit on its scope, it may do that for the whole service, and manage
	// accounts, remotes and the destinations of notifications.
	RoleAdmin Role = "admin"
)

var ranks = map[Role]int{RoleRead: 1, RoleDispatch: 2, RoleAdmin: 3}

// Includes reports whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	return r == other || ranks[other] > 0 && ranks[r] > ranks[other]
}

// ParseRole checks a role that a person typed.
func ParseRole(text string) (Role, error) {
	if role := Role(text); role == RoleRunner || ranks[role] > 0 {
		return role, nil
	}
	return "", fmt.Errorf("unknown role %q: use %s, %s, %s or %s", text, RoleRunner, RoleRead, RoleDispatch, RoleAdmin)
}

// Hash is all that is stored of a secret. Secrets are random, so they need no salt.
type Hash string

// HashOf hashes a token's secret.
func HashOf(secret string) Hash {
	sum := sha256.Sum256([]byte(secret))
	return Hash(hex.EncodeToString(sum[:]))
}

// Token is a bearer token, without its secret.
type Token struct {
	Hash      Hash
	Name      string
	Role      Role
	Scope     Scope
	CreatedAt time.Time
	RevokedAt time.Time
}

var tokenName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// NewToken makes a token, and the secret that is shown once.
func NewToken(name string, role Role, scope Scope, now time.Time) (token Token, secret string, err error) {
	return NewTokenFrom(rand.Text(), name, role, scope, now)
}

// NewTokenFrom is NewToken for a caller that brings its own random text, as strong as rand.Text's.
func NewTokenFrom(random, name string, role Role, scope Scope, now time.Time) (token Token, secret string, err error) {
	if !tokenName.MatchString(name) {
		return Token{}, "", fmt.Errorf("token name %q: use up to 64 letters, digits, dots, dashes and underscores", name)
	}
	secret = secretPrefix + random
	return Token{Hash: HashOf(secret), Name: name, Role: role, Scope: scope, CreatedAt: now}, secret, nil
}

// NewLocalToken makes the token of a runner that is part of the service. Replicas each have their own.
func NewLocalToken(now time.Time) (token Token, secret string, err error) {
	token, secret, err = NewToken("local", RoleRunner, Everywhere(), now)
	token.Name = token.localName()
	return token, secret, err
}

// IsLocal reports whether NewLocalToken made it. Its service stops once it is revoked.
func (t Token) IsLocal() bool { return t.Name == t.localName() }

func (t Token) localName() string { return fmt.Sprintf("local-%.6s", t.Hash) }

// Errors of Authenticate.
var (
	ErrUnknownToken = errors.New("the token is unknown or revoked; make one with `drover token create`")
	ErrWrongRole    = errors.New("the token has the wrong role")
)

// Tokens looks tokens up.
type Tokens interface {
	// Token returns ErrUnknownToken for one that is unknown or revoked.
	Token(ctx context.Context, hash Hash) (Token, error)
}

// Authenticate finds the token for a secret, and checks its role.
func Authenticate(ctx context.Context, tokens Tokens, secret string, role Role) (Token, error) {
	token, err := tokens.Token(ctx, HashOf(secret))
	if err != nil {
		return Token{}, err
	}
	if err := token.Caller().Require(role); err != nil {
		return Token{}, err
	}
	return token, nil
}
