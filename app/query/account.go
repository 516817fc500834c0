package query

import (
	"context"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

type accountStore interface {
	Roster(ctx context.Context) (accounts.Roster, error)
	Installations(ctx context.Context) ([]board.Installation, error)
}

// AccountState says how an account stands.
type AccountState string

// The states of an account.
const (
	AccountServed       AccountState = "served"
	AccountNotInstalled AccountState = "not_installed"
	AccountSuspended    AccountState = "suspended"
	AccountRemoved      AccountState = "removed"
)

// Account is one that the operator or the settings have named.
type Account struct {
	Name     accounts.Name `json:"name" doc:"The account's login."`
	State    AccountState  `json:"state" enum:"served,not_installed,suspended,removed" doc:"One that is not_installed or suspended is served as soon as GitHub allows."`
	Settings bool          `json:"from_settings,omitempty" doc:"True while the service's settings decide: nobody has added or removed it."`
}

// WaitingAccount has installed the App, and is not served.
type WaitingAccount struct {
	Name     accounts.Name   `json:"name" doc:"The account's login."`
	ID       forge.AccountID `json:"id" doc:"GitHub's id of the account, which outlasts its name."`
	Formerly accounts.Name   `json:"formerly,omitempty" doc:"The name under which it was served, if it has been renamed since."`
	Namesake bool            `json:"namesake,omitempty" doc:"True if another account was served under this name. Adding this one takes its id."`
}

// AccountList is who is served, and who waits to be.
type AccountList struct {
	Accounts    []Account        `json:"accounts" doc:"The accounts, and how each stands."`
	Anyone      bool             `json:"anyone,omitempty" doc:"True if the settings serve every account that has not been removed."`
	Waiting     []WaitingAccount `json:"waiting" doc:"Newest first."`
	MoreWaiting int              `json:"more_waiting,omitempty" doc:"How many more wait than are listed."`
	Dismissed   []WaitingAccount `json:"dismissed,omitempty" doc:"Those that waited until they were dismissed, latest first. They can still be added."`
	accounts.Links
}

// Accounts answers from the store alone.
func (q *Queries) Accounts(ctx context.Context, caller access.Caller, _ struct{}) (AccountList, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return AccountList{}, err
	}
	roster, err := q.Store.Roster(ctx)
	if err != nil {
		return AccountList{}, err
	}
	installations, err := q.Store.Installations(ctx)
	if err != nil {
		return AccountList{}, err
	}
	standings := map[accounts.Name]board.Standing{}
	names := roster.Names()
	for _, installation := range installations {
		if roster.Serves(accounts.Of(installation)) {
			name := accounts.NameOf(installation.Account)
			standings[name] = installation.Standing
			names = append(names, name)
		}
	}
	slices.Sort(names)

	list := AccountList{
		Accounts: []Account{}, Anyone: roster.Settings.Unlimited(), Waiting: []WaitingAccount{}, MoreWaiting: roster.MoreWaiting, Links: roster.Links,
	}
	for _, name := range slices.Compact(names) {
		added, decided := roster.Decisions[name]
		list.Accounts = append(list.Accounts, Account{Name: name, State: accountState(decided && !added, standings[name]), Settings: !decided})
	}
	for _, account := range roster.Waiting {
		list.Waiting = append(list.Waiting, waitingAccount(roster.List, account))
	}
	for _, account := range roster.Dismissals() {
		list.Dismissed = append(list.Dismissed, waitingAccount(roster.List, account))
	}
	return list, nil
}

func waitingAccount(list accounts.List, account accounts.Identity) WaitingAccount {
	return WaitingAccount{Name: accounts.NameOf(account.Login), ID: account.ID, Formerly: list.FormerName(account), Namesake: list.IsNamesake(account)}
}

func accountState(removed bool, standing board.Standing) AccountState {
	switch {
	case removed:
		return AccountRemoved
	case standing == "":
		return AccountNotInstalled
	case standing == board.Suspended:
		return AccountSuspended
	}
	return AccountServed
}
