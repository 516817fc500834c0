package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/github"
)

func (f *function) credentials(ctx context.Context) (setup.Credentials, error) {
	stored, err := f.flow.Vault.Load(ctx)
	if err != nil {
		return stored, err
	}
	return vetted(stored)
}

// vetted checks credentials that an operator may have typed. To go on without
// an account would stop its cards.
func vetted(c setup.Credentials) (setup.Credentials, error) {
	accounts, badAccounts := access.ParseAccounts(c.Accounts)
	urls, badURLs := github.ResolveURLs(github.URLs(c.GitHub))
	err := errors.Join(badAccounts, badURLs)
	if err == nil && (c.ID == 0 || c.PrivateKey == "" || c.WebhookSecret == "" || len(accounts) == 0) {
		err = errors.New("it needs app_id, private_key, webhook_secret and accounts")
	}
	if err != nil {
		return setup.Credentials{}, fmt.Errorf("the App's secret: %w", err)
	}
	c.Accounts, c.GitHub = accounts, setup.Site(urls)
	return c, nil
}
