package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/infra/aws"
)

// accountCopy is the list of accounts, kept in a secret. The web function sorts
// webhooks by it, since reading the store would let any stranger wake the database.
type accountCopy struct {
	account *aws.Account
	id      string
}

// AccountList reads the copy, which is empty until the worker has written it.
func (c accountCopy) AccountList(ctx context.Context) (list accounts.List, err error) {
	text, err := c.read(ctx)
	if err != nil {
		return list, err
	}
	err = json.Unmarshal([]byte(text), &list)
	return list, err
}

func (c accountCopy) read(ctx context.Context) (string, error) {
	text, err := c.account.Secret(ctx, c.id)
	if errors.Is(err, aws.ErrEmptySecret) {
		return "{}", nil
	}
	return text, err
}

// follow writes the copy if it differs from the original.
func (c accountCopy) follow(ctx context.Context, original accounts.Source) error {
	list, err := original.AccountList(ctx)
	if err != nil {
		return err
	}
	wanted, err := json.Marshal(list)
	if err != nil {
		return err
	}
	if text, err := c.read(ctx); err != nil || text == string(wanted) {
		return err
	}
	return c.account.PutSecret(ctx, c.id, string(wanted))
}
