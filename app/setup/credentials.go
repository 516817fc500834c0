package setup

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
)

// Credentials are all that a service needs to act as its App. They are stored as JSON.
type Credentials struct {
	App
	PrivateKey string `json:"private_key"`
	// WebhookSecret is empty for a service that polls.
	WebhookSecret string `json:"webhook_secret,omitempty"`
	ClientID      string `json:"client_id"`
	ClientSecret  string `json:"client_secret"`

	Accounts  access.Scope `json:"accounts"`
	GitHub    Site         `json:"github"`
	PublicURL string       `json:"public_url,omitempty"`

	// Code is the hash of the code for which GitHub gave these out.
	Code access.Hash `json:"code_hash,omitempty"`
	// Maker is the hash of the Browser that brought the code.
	Maker access.Hash `json:"maker_hash,omitempty"`
	Keeping
}

// Keeping is what a vault holds beside the App in use.
type Keeping struct {
	// Provisional is true until setup is finished. Until then, another App may take this one's place.
	Provisional bool `json:"provisional,omitempty"`
	// Spares are the other Apps that setup has made. GitHub gives a key out once, so none is thrown away.
	Spares []Credentials `json:"spares,omitempty"`
	// Revision counts the saves after the first.
	Revision int `json:"revision,omitempty"`
}

// App is what anyone may know of a GitHub App.
type App struct {
	ID   int64  `json:"app_id"`
	Slug string `json:"slug"`
	// Page is the App's public page.
	Page  string      `json:"page"`
	Owner forge.Login `json:"owner"`
	// Organization is false when the owner is a personal account.
	Organization bool `json:"organization"`
}

// InstallURL is where an account's owner installs the App.
func (a App) InstallURL() string { return a.Page + "/installations/new" }

// Site says where one GitHub is.
type Site struct {
	Web     string `json:"web"`
	API     string `json:"api"`
	GraphQL string `json:"graphql"`
}

// AppSettings is where an App's owner changes it.
func (s Site) AppSettings(app App) string {
	return s.Settings(app.Owner, app.Organization) + "/apps/" + app.Slug
}

// AdvancedSettings is where an App's owner makes it public, transfers it or deletes it.
func (s Site) AdvancedSettings(app App) string { return s.AppSettings(app) + "/advanced" }

// Settings is the root of an account's settings pages.
func (s Site) Settings(account forge.Login, organization bool) string {
	if organization {
		return s.Web + "/organizations/" + url.PathEscape(string(account)) + "/settings"
	}
	return s.Web + "/settings"
}

func (s Site) isEnterpriseServer() bool { return strings.HasSuffix(s.API, "/api/v3") }

// Errors of a Vault.
var (
	ErrNoApp        = errors.New("no GitHub App is set up yet")
	ErrVaultChanged = errors.New("the stored credentials have changed meanwhile")
)

// Vault keeps the credentials. They may appear at any time, saved by another process.
type Vault interface {
	// Load returns ErrNoApp until they are saved.
	Load(ctx context.Context) (Credentials, error)
	// Save stores all or nothing, and only over the revision before this one,
	// or for the first over nothing. Otherwise it returns ErrVaultChanged.
	Save(ctx context.Context, credentials Credentials) error
	// Check writes as Save would, and leaves the credentials as they are.
	Check(ctx context.Context) error
}

// Follows returns ErrVaultChanged unless c may be saved over what a vault holds.
func (c Credentials) Follows(ctx context.Context, vault Vault) error {
	stored, err := vault.Load(ctx)
	switch {
	case errors.Is(err, ErrNoApp) && c.Revision == 0, err == nil && c.Revision == stored.Revision+1:
		return nil
	case errors.Is(err, ErrNoApp), err == nil:
		return ErrVaultChanged
	}
	return err
}
