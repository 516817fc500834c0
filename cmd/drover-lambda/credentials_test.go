package main

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/setup"
)

func TestTypedCredentials(t *testing.T) {
	typed := setup.Credentials{App: setup.App{ID: 1}, PrivateKey: "key", WebhookSecret: "secret"}
	if _, err := vetted(typed); err == nil || !strings.Contains(err.Error(), "accounts") {
		t.Errorf("without accounts the error is %v", err)
	}
	typed.Accounts = []string{"Acme"}
	if got, err := vetted(typed); err != nil || !got.Accounts.CoversAccount("acme") || got.GitHub.API != "https://api.github.com" {
		t.Errorf("they serve %v on %v: %v", got.Accounts, got.GitHub, err)
	}
}
