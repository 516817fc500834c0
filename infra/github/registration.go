package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/setup"
)

// recentDeliveries is how many of the latest webhook deliveries the doctor looks at.
//
//drover:limit service
const recentDeliveries = 50

// Connect is New for credentials that setup stored, or that flags gave.
func Connect(credentials setup.Credentials, now func() time.Time) (*App, error) {
	app, err := New(Config{
		AppID: credentials.ID, PrivateKey: []byte(credentials.PrivateKey), ClientID: credentials.ClientID, ClientSecret: credentials.ClientSecret,
		URLs: URLs(credentials.GitHub), Now: now,
	})
	if err == nil && credentials.Slug != "" {
		app.storedBot = botOf(credentials.App)
	}
	return app, err
}

// Registrar calls GitHub for a service that has no App yet.
type Registrar struct{ URLs URLs }

// Convert trades the manifest flow's code for the new App's credentials.
func (r Registrar) Convert(ctx context.Context, code string) (setup.Credentials, error) {
	api, err := url.Parse(r.URLs.API + "/")
	if err != nil {
		return setup.Credentials{}, err
	}
	nobody := &App{urls: r.URLs, api: api, now: time.Now, ledger: newOwnLedger()}
	// The answer comes once, so only ctx may give up on it.
	anonymous := nobody.newClient(&judge{next: http.DefaultTransport, limits: limits{app: nobody}}, 0)
	made, _, err := anonymous.Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	if hasStatus(err, http.StatusNotFound) {
		return setup.Credentials{}, setup.ErrSpentCode
	} else if err != nil {
		return setup.Credentials{}, fmt.Errorf("cannot fetch the new App's key: %w", withoutURL(err))
	}
	return setup.Credentials{
		App:        appFact(made.GetID(), made.GetSlug(), made.GetHTMLURL(), made.GetOwner()),
		PrivateKey: made.GetPEM(), WebhookSecret: made.GetWebhookSecret(),
		ClientID: made.GetClientID(), ClientSecret: made.GetClientSecret(),
	}, nil
}

// withoutURL keeps a code, which is worth the App's key, out of logs.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// Installations lists everywhere that the App of these credentials is installed.
func (Registrar) Installations(ctx context.Context, credentials setup.Credentials) ([]board.Installation, error) {
	app, err := Connect(credentials, time.Now)
	if err != nil {
		return nil, err
	}
	installations, err := app.Installations(ctx)
	if hasStatus(err, http.StatusUnauthorized, http.StatusNotFound) {
		return nil, setup.ErrAppGone
	}
	return installations, err
}

func appFact(id int64, slug, page string, owner *rest.User) setup.App {
	return setup.App{ID: id, Slug: slug, Page: page, Owner: forge.Login(owner.GetLogin()), Organization: owner.GetType() == "Organization"}
}

// Describe reads the App, which proves its key.
func (a *App) Describe(ctx context.Context) (setup.App, error) {
	app, _, err := a.appClient().Apps.Get(ctx, "")
	if hasStatus(err, http.StatusUnauthorized, http.StatusNotFound) {
		return setup.App{}, fmt.Errorf("%w: %w", doctor.ErrKeyRefused, withoutURL(err))
	}
	return appFact(app.GetID(), app.GetSlug(), app.GetHTMLURL(), app.GetOwner()), err
}

// Webhook reads where the App's events go, and its latest deliveries.
func (a *App) Webhook(ctx context.Context) (doctor.Webhook, error) {
	// go-github wants insecure_ssl to be a string, and GitHub may send a number.
	config, _, err := get[struct{ URL string }](ctx, a.appClient(), "app/hook/config")
	if hasStatus(err, http.StatusNotFound) {
		return doctor.Webhook{}, nil
	} else if err != nil || config.URL == "" {
		return doctor.Webhook{}, err
	}
	hook := doctor.Webhook{URL: config.URL}
	deliveries, _, err := a.appClient().Apps.ListHookDeliveries(ctx, &rest.ListCursorOptions{PerPage: recentDeliveries})
	for _, delivery := range deliveries {
		hook.Recent = append(hook.Recent, doctor.Delivery{Code: delivery.GetStatusCode(), Status: delivery.GetStatus()})
	}
	return hook, err
}
