package commands

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

type accountStore interface {
	Installations(ctx context.Context) ([]board.Installation, error)
	// DecideAccounts stores nothing if decide fails.
	DecideAccounts(ctx context.Context, decide func(*accounts.Roster) error) error
}

// AccountName names an account.
type AccountName struct {
	Name string `json:"name" query:"name" required:"true" doc:"The login of an organisation or a user, or the address of its page."`
}

// NewAccount is an account to serve.
type NewAccount struct {
	AccountName
	ID forge.AccountID `json:"id,omitempty" doc:"GitHub's id of the account. It is needed only for one that has taken over the name of another."`
}

// AddedAccount says what is left to do for an account.
type AddedAccount struct {
	AccountName
	Installed bool `json:"installed" doc:"False while the App has yet to be installed there."`
	accounts.Links
}

// Dismissal names waiting accounts.
type Dismissal struct {
	Names []string `json:"names" doc:"The waiting accounts."`
}

// AddAccount serves an account, whatever the settings say.
func (s *Commands) AddAccount(ctx context.Context, caller access.Caller, in NewAccount) (AddedAccount, error) {
	name, err := accountNamed(caller, in.Name)
	if err != nil {
		return AddedAccount{}, err
	}
	installations, err := s.Store.Installations(ctx)
	if err != nil {
		return AddedAccount{}, err
	}
	known := slices.ContainsFunc(installations, func(i board.Installation) bool { return accounts.NameOf(i.Account) == name })
	out := AddedAccount{AccountName: AccountName{Name: string(name)}}
	err = s.Store.DecideAccounts(ctx, func(roster *accounts.Roster) error {
		out.Links = roster.Links
		out.Installed = known || roster.HasMet(name)
		if err := roster.Add(name, in.ID); err != nil {
			return query.Conflict.Errorf("%v", err)
		}
		return nil
	})
	return out, err
}

// RemoveAccount has an account's cards stop and wait, whatever the settings say.
func (s *Commands) RemoveAccount(ctx context.Context, caller access.Caller, in AccountName) (AccountName, error) {
	name, err := accountNamed(caller, in.Name)
	if err != nil {
		return AccountName{}, err
	}
	return AccountName{Name: string(name)}, s.Store.DecideAccounts(ctx, func(roster *accounts.Roster) error {
		if !roster.Remove(name) {
			return query.NotFound.Errorf("%s is not served, so there is nothing to remove", name)
		}
		return nil
	})
}

// DismissAccounts stops asking about waiting accounts: about all of these, or about none.
func (s *Commands) DismissAccounts(ctx context.Context, caller access.Caller, in Dismissal) (Dismissal, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return Dismissal{}, err
	}
	if len(in.Names) == 0 || len(in.Names) > accounts.MaxWaiting {
		return Dismissal{}, query.Invalid.Errorf("name between 1 and %d waiting accounts", accounts.MaxWaiting)
	}
	var out Dismissal
	for _, typed := range in.Names {
		name, err := accountNamed(caller, typed)
		if err != nil {
			return Dismissal{}, err
		}
		out.Names = append(out.Names, string(name))
	}
	return out, s.Store.DecideAccounts(ctx, func(roster *accounts.Roster) error {
		for _, name := range out.Names {
			if !roster.Dismiss(accounts.Name(name)) {
				return query.NotFound.Errorf("%s is not waiting", name)
			}
		}
		return nil
	})
}

func accountNamed(caller access.Caller, typed string) (accounts.Name, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return "", err
	}
	name, err := accounts.ParseName(typed)
	if err != nil {
		return "", query.Invalid.Errorf("%v", err)
	}
	return name, nil
}
