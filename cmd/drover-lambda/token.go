package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/store"
)

// tokenOrder is `drover token create` for an operator who may invoke the worker,
// and cannot reach a database in a private network.
type tokenOrder struct {
	Name  string   `json:"name"`
	Role  string   `json:"role"`
	Scope []string `json:"scope"`
}

func (f *function) createToken(ctx context.Context, order tokenOrder) (string, error) {
	role, err := access.ParseRole(cmp.Or(strings.ToLower(order.Role), string(access.RoleRunner)))
	if err != nil {
		return "", err
	}
	if order.Scope == nil {
		order.Scope = access.Everywhere()
	}
	scope, err := access.ParseScope(order.Scope)
	if len(scope) == 0 || err != nil {
		return "", cmp.Or(err, errors.New("the scope is empty: name an account or a repository, or * for all"))
	}
	token, secret, err := access.NewToken(order.Name, role, scope, time.Now())
	if err != nil {
		return "", err
	}
	if err := f.openStore(ctx); err != nil {
		return "", err
	}
	return secret, f.store.AddToken(ctx, token)
}

func (f *function) revokeToken(ctx context.Context, name string) error {
	if err := f.openStore(ctx); err != nil {
		return err
	}
	err := f.store.RevokeToken(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("no live token is named %q", name)
	}
	return err
}
