// Package github is Drover's client of GitHub, as a GitHub App. It turns
// GitHub's answers into the facts and errors that the use cases know.
package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"
	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/setup"
)

const requestTimeout = 30 * time.Second

// Config identifies a GitHub App.
type Config struct {
	AppID int64
	// PrivateKey is the PEM file that GitHub gave out.
	PrivateKey []byte
	// ClientID and ClientSecret let people sign in. They may be empty.
	ClientID, ClientSecret string
	URLs                   URLs
	Now                    func() time.Time
}

// App calls GitHub. All that it keeps is a cache.
type App struct {
	id      int64
	urls    URLs
	api     *url.URL
	now     func() time.Time
	network http.RoundTripper
	ledger  due.Ledger
	clock   clock
	// asApp signs requests as the App itself, not as one of its installations.
	asApp http.RoundTripper

	clientID, clientSecret string

	storedBot forge.Login
	self      atomic.Pointer[setup.App]
	committer atomic.Pointer[job.Identity]
	// lacksDependencies is set once the server has refused a query for them.
	lacksDependencies atomic.Bool

	mu            sync.Mutex
	installations map[forge.InstallationID]*installation
}

// New checks the key, and makes no call.
func New(config Config) (*App, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(config.PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("the App's private key is not the PEM file that GitHub gives out: %w", err)
	}
	api, err := url.Parse(config.URLs.API + "/")
	if err != nil {
		return nil, err
	}
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConnsPerHost = 16
	app := &App{
		id: config.AppID, urls: config.URLs, api: api, now: config.Now, ledger: newOwnLedger(),
		clientID: config.ClientID, clientSecret: config.ClientSecret, installations: map[forge.InstallationID]*installation{},
	}
	app.network = dated{next: network, app: app}
	signer := datedSigner{next: ghinstallation.NewRSASigner(jwt.SigningMethodRS256, key), app: app}
	signing, err := ghinstallation.NewAppsTransportWithOptions(app.network, config.AppID, ghinstallation.WithSigner(signer))
	if err != nil {
		return nil, err
	}
	app.asApp = &judge{next: resigning{next: signing, app: app}, limits: limits{app: app}}
	return app, nil
}

// client is the one place where API clients are made.
type client struct {
	*rest.Client
	graph *githubv4.Client
	appID int64
	// lacksDependencies is the App's.
	lacksDependencies *atomic.Bool
}

func (a *App) newClient(transport http.RoundTripper, timeout time.Duration) client {
	web := &http.Client{
		Transport: transport, Timeout: timeout,
		// A redirect may lead off GitHub, where the token must not go.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c := client{Client: rest.NewClient(web), graph: githubv4.NewEnterpriseClient(a.urls.GraphQL, web), appID: a.id, lacksDependencies: &a.lacksDependencies}
	c.BaseURL = a.api
	return c
}

func (a *App) appClient() client { return a.newClient(a.asApp, requestTimeout) }

func (a *App) clientFor(id forge.InstallationID) client {
	return a.newClient(a.installation(id).transport, requestTimeout)
}

// KnownBot is the login of the App's bot. It never calls GitHub, so until that
// has been read it is the one that setup stored, or empty.
func (a *App) KnownBot() forge.Login {
	if self := a.self.Load(); self != nil {
		return botOf(*self)
	}
	return a.storedBot
}

func botOf(app setup.App) forge.Login { return forge.Login(app.Slug + "[bot]") }

func (a *App) readBot(ctx context.Context) (forge.Login, error) {
	self, err := a.readSelf(ctx)
	return botOf(self), err
}

func (a *App) readSelf(ctx context.Context) (setup.App, error) {
	if self := a.self.Load(); self != nil {
		return *self, nil
	}
	app, _, err := a.appClient().Apps.Get(ctx, "")
	if err != nil {
		return setup.App{}, fmt.Errorf("read the App: %w", err)
	}
	self := appFact(app.GetID(), app.GetSlug(), app.GetHTMLURL(), app.GetOwner())
	a.self.Store(&self)
	return self, nil
}

// Committer is the identity under which GitHub credits a commit to the App.
func (a *App) Committer(ctx context.Context, repo board.Repo) (job.Identity, error) {
	if known := a.committer.Load(); known != nil {
		return *known, nil
	}
	bot, err := a.readBot(ctx)
	if err != nil {
		return job.Identity{}, err
	}
	user, _, err := a.clientFor(repo.Installation).Users.Get(ctx, url.PathEscape(string(bot)))
	if err != nil {
		return job.Identity{}, fmt.Errorf("read the App's bot: %w", err)
	}
	identity := job.Identity{Name: string(bot), Email: a.noreply(user.GetID(), bot)}
	a.committer.Store(&identity)
	return identity, nil
}
