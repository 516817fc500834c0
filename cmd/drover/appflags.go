package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/github"
)

// appFlags identify the GitHub App, and say whom it serves.
type appFlags struct {
	id                     int64
	privateKey             string
	webhookSecret          string
	clientID, clientSecret string
	accounts               []string
	urls                   github.URLs
	publicURL              string
}

func (f *appFlags) register(flags *pflag.FlagSet) {
	flags.Int64Var(&f.id, "app-id", 0, "the GitHub App's `id`")
	flags.StringVar(&f.privateKey, "private-key", "", "`path` of the App's private key, or the PEM text itself")
	flags.StringVar(&f.webhookSecret, "webhook-secret", "", "the App's webhook `secret`; without one /webhook is off and Drover polls")
	flags.StringVar(&f.clientID, "client-id", "", "the App's client `id`, for signing in to the console with GitHub")
	flags.StringVar(&f.clientSecret, "client-secret", "", "the App's client `secret`, which goes with --client-id")
	flags.StringSliceVar(&f.accounts, "accounts", nil, "`accounts` whose installations are served, or * for anyone's; 'drover accounts' overrules it for single accounts")
	flags.StringVar(&f.publicURL, "public-url", "", "`URL` at which GitHub and runners reach the service; setup asks for webhooks only with one")
	flags.StringVar(&f.urls.Web, "github-url", "", "`URL` of Enterprise Server or a ghe.com site (default https://github.com)")
	flags.StringVar(&f.urls.API, "github-api-url", "", "`URL` of the REST API, if it does not follow from --github-url")
	flags.StringVar(&f.urls.GraphQL, "github-graphql-url", "", "`URL` of the GraphQL API, if it does not follow from --github-url")
}

// given reports whether the flags name an App, in place of any that setup stored.
func (f *appFlags) given() bool { return f.id != 0 || f.privateKey != "" }

// credentials are those of the flags, or else those in the vault under whatever
// flags there are. With neither, the error is setup.ErrNoApp.
func (f *appFlags) credentials(ctx context.Context, vault setup.Vault) (setup.Credentials, error) {
	if !f.given() {
		stored, err := vault.Load(ctx)
		if err == nil {
			return f.over(stored)
		}
		if !errors.Is(err, setup.ErrNoApp) || f.webhookSecret == "" && len(f.accounts) == 0 {
			return setup.Credentials{}, err
		}
	}

	// Every missing setting is reported at once.
	var noID error
	if f.id <= 0 {
		noID = errors.New("--app-id is missing: it is on the App's settings page")
	}
	key, noKey := f.key()
	credentials, err := f.over(setup.Credentials{App: setup.App{ID: f.id}, PrivateKey: string(key)})
	return credentials, errors.Join(noID, noKey, err)
}

// over lays the flags that are set over c.
func (f *appFlags) over(c setup.Credentials) (setup.Credentials, error) {
	accounts, badAccounts := access.ParseAccounts(f.accounts)
	switch {
	case badAccounts != nil:
		badAccounts = fmt.Errorf("--accounts: %w", badAccounts)
	case len(accounts) > 0:
		c.Accounts = accounts
	case len(c.Accounts) == 0:
		badAccounts = errors.New("--accounts is missing: name the organisations and users that may use this service")
	}
	site, public, err := f.addresses()
	if f.urls != (github.URLs{}) || c.GitHub == (setup.Site{}) {
		c.GitHub = site
	}
	c.WebhookSecret, c.PublicURL = cmp.Or(f.webhookSecret, c.WebhookSecret), cmp.Or(public, c.PublicURL)
	c.ClientID, c.ClientSecret = cmp.Or(f.clientID, c.ClientID), cmp.Or(f.clientSecret, c.ClientSecret)
	if (c.ClientID == "") != (c.ClientSecret == "") {
		err = errors.Join(err, errors.New("--client-id and --client-secret go together"))
	}
	return c, errors.Join(badAccounts, err)
}

// addresses are those of GitHub and of this service.
func (f *appFlags) addresses() (site setup.Site, public string, err error) {
	urls, err := github.ResolveURLs(f.urls)
	if err != nil || f.publicURL == "" {
		return setup.Site(urls), "", err
	}
	typed := strings.TrimSpace(f.publicURL)
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" || strings.Trim(address.Path, "/") != "" {
		return setup.Site{}, "", fmt.Errorf("--public-url %q: give an address without a path, such as https://drover.example.com", f.publicURL)
	}
	return setup.Site(urls), address.Scheme + "://" + strings.ToLower(address.Host), nil
}

// keyFile is the path of the private key, if the flag is one.
func (f *appFlags) keyFile() string {
	if strings.Contains(f.privateKey, "PRIVATE KEY-----") {
		return ""
	}
	return f.privateKey
}

func (f *appFlags) key() ([]byte, error) {
	switch {
	case f.privateKey == "":
		return nil, errors.New("--private-key is missing: generate one on the App's settings page")
	case f.keyFile() == "":
		// Environment files often hold the key on one line.
		return []byte(strings.ReplaceAll(f.privateKey, `\n`, "\n")), nil
	}
	key, err := os.ReadFile(f.privateKey)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		// Without the path, which may be a mangled key.
		return nil, fmt.Errorf("--private-key: cannot read that file: %w", failure.Err)
	}
	return key, err
}
