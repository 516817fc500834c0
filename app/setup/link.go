package setup

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
)

// LinkRole is that of the tokens which stand for setup links. Setup is under
// way for as long as the store has one.
const LinkRole access.Role = "setup"

const (
	// linkLife is how long the link to setup works, on Lambda from its first use. That limits the worth of one that is found
	// in an old log.
	//
	//drover:limit signin
	linkLife = 24 * time.Hour
	// installedLinkLife is how long the link to setup still works once the App is installed. After that, it signs in only the
	// browser that made the App.
	//
	//drover:limit signin
	installedLinkLife = 10 * time.Minute
	minSecret         = 20
)

// LinkParameter is the part of a link's query that holds its secret.
const LinkParameter = "key"

// Link is the address that opens setup on the service at base.
func Link(base, secret string) string {
	return base + Path + "?" + url.Values{LinkParameter: {secret}}.Encode()
}

// Refusals of a visitor.
var (
	ErrClosed     = errors.New("setup is closed")
	ErrWrongLink  = errors.New("this is not the setup link, or it has expired")
	ErrWrongState = errors.New("this answer from GitHub does not belong to this setup")
)

// Open makes a link work, and returns its secret: the one given, or else a new
// one. Earlier links stay good. It returns ErrClosed once setup is done.
func (f *Flow) Open(ctx context.Context, secret string) (string, error) {
	secret = cmp.Or(secret, rand.Text())
	if len(secret) < minSecret {
		return "", fmt.Errorf("the setup secret needs at least %d characters", minSecret)
	}
	if _, err := f.links(ctx); err != nil {
		return "", err
	}
	if err := f.reopen(ctx); err != nil {
		return "", err
	}
	hash := access.HashOf(secret)
	return secret, f.Store.AddSetupLink(ctx, access.Token{
		Hash: hash, Name: "setup-" + string(hash[:6]), Role: LinkRole, Scope: access.Everywhere(), CreatedAt: f.Now(),
	})
}

// OpenOnce is Open for Lambda, which opens the link when it is used. It never renews one, or each use would prolong it.
func (f *Flow) OpenOnce(ctx context.Context, secret string) error {
	links, err := f.Store.SetupLinks(ctx)
	if err != nil || includes(links, secret) {
		return err
	}
	_, err = f.Open(ctx, secret)
	return err
}

func includes(links []access.Token, secret string) bool {
	return slices.ContainsFunc(links, func(link access.Token) bool { return link.Hash == access.HashOf(secret) })
}

// reopen takes up a setup that was cut short. It lets the stored App be replaced, unless that has long been installed.
func (f *Flow) reopen(ctx context.Context) error {
	stored, err := f.Vault.Load(ctx)
	switch {
	case errors.Is(err, ErrNoApp):
		return nil
	case err != nil:
		return err
	case f.isLate(f.examine(ctx, stored)):
		return f.closeUnattended(ctx, stored.App)
	case stored.Provisional:
		return nil
	}
	return f.revise(ctx, func(stored Credentials) Credentials {
		stored.Provisional = true
		return stored
	})
}

// links gives those that work now, or ErrClosed.
func (f *Flow) links(ctx context.Context) ([]access.Token, error) {
	links, err := f.Store.SetupLinks(ctx)
	if err != nil {
		return nil, err
	}
	if len(links) == 0 {
		if _, err := f.Vault.Load(ctx); !errors.Is(err, ErrNoApp) {
			return nil, cmp.Or(err, ErrClosed)
		}
	}
	return slices.DeleteFunc(links, func(link access.Token) bool { return f.Now().Sub(link.CreatedAt) > linkLife }), nil
}

// Admit checks a link's secret.
func (f *Flow) Admit(ctx context.Context, secret string) error {
	links, err := f.links(ctx)
	if err == nil && !includes(links, secret) {
		return ErrWrongLink
	}
	return err
}

// state travels through GitHub and back. It is signed with a link, so any
// process can take up what another began.
type state struct {
	Others   access.Scope `json:"others,omitempty"`
	Webhooks bool         `json:"webhooks,omitempty"`
}

func (s state) seal(link access.Hash) (string, error) {
	text, err := json.Marshal(s)
	return sign(base64.RawURLEncoding.EncodeToString(text), link), err
}

func sign(payload string, link access.Hash) string {
	mac := hmac.New(sha256.New, []byte(link))
	mac.Write([]byte(payload))
	return payload + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (f *Flow) unseal(ctx context.Context, sealed string) (s state, err error) {
	links, err := f.links(ctx)
	if err != nil {
		return state{}, err
	}
	payload, _, _ := strings.Cut(sealed, ".")
	if !slices.ContainsFunc(links, func(link access.Token) bool { return hmac.Equal([]byte(sealed), []byte(sign(payload, link.Hash))) }) {
		return state{}, ErrWrongState
	}
	text, err := base64.RawURLEncoding.DecodeString(payload)
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	return s, err
}
