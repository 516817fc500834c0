package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/infra/github"
)

// appFlags identify the GitHub App, and say whom it serves.
type appFlags struct {
	id            int64
	privateKey    string
	webhookSecret string
	accounts      []string
	urls          github.URLs
}

func (f *appFlags) register(flags *pflag.FlagSet) {
	flags.Int64Var(&f.id, "app-id", 0, "the GitHub App's `id`")
	flags.StringVar(&f.privateKey, "private-key", "", "`path` of the App's private key, or the PEM text itself")
	flags.StringVar(&f.webhookSecret, "webhook-secret", "", "the App's webhook `secret`; without one /webhook is off and Drover polls")
	flags.StringSliceVar(&f.accounts, "accounts", nil, "`accounts` whose installations are served, or * for anyone's")
	flags.StringVar(&f.urls.Web, "github-url", "", "`URL` of Enterprise Server or a ghe.com site (default https://github.com)")
	flags.StringVar(&f.urls.API, "github-api-url", "", "`URL` of the REST API, if it does not follow from --github-url")
	flags.StringVar(&f.urls.GraphQL, "github-graphql-url", "", "`URL` of the GraphQL API, if it does not follow from --github-url")
}

// connect reports every missing setting at once.
func (f *appFlags) connect() (*github.App, access.Scope, error) {
	var problems []error
	if f.id <= 0 {
		problems = append(problems, errors.New("--app-id is missing: it is on the App's settings page"))
	}
	key, err := f.key()
	problems = append(problems, err)
	accounts, err := access.ParseAccounts(f.accounts)
	if err != nil {
		problems = append(problems, fmt.Errorf("--accounts: %w", err))
	} else if len(accounts) == 0 {
		problems = append(problems, errors.New("--accounts is missing: name the organisations and users that may use this service"))
	}
	urls, err := github.ResolveURLs(f.urls)
	if err := errors.Join(append(problems, err)...); err != nil {
		return nil, nil, err
	}
	app, err := github.New(github.Config{AppID: f.id, PrivateKey: key, URLs: urls, Now: time.Now})
	return app, accounts, err
}

func (f *appFlags) key() ([]byte, error) {
	switch {
	case f.privateKey == "":
		return nil, errors.New("--private-key is missing: generate one on the App's settings page")
	case strings.Contains(f.privateKey, "PRIVATE KEY-----"):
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
