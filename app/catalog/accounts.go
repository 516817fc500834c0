package catalog

import (
	"net/http"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/query"
)

// The operations on the accounts that are served.
var (
	Accounts = Operation[struct{}, query.AccountList]{Run: UseCases.Accounts, About: About{
		Name: "list_accounts", Method: http.MethodGet, Path: "/accounts", Role: access.RoleAdmin, Title: "List accounts",
		Summary: "Lists the accounts that are served or removed, and those that have installed the App and wait or were dismissed. Takes the scope *.",
	}}
	AddAccount = Operation[commands.NewAccount, commands.AddedAccount]{Run: UseCases.AddAccount, About: About{
		Name: "add_account", Method: http.MethodPost, Path: "/accounts", Role: access.RoleAdmin, Title: "Serve an account",
		Summary: "Serves an account, whatever the service's settings say. Its writers can then run code on every runner whose token reaches it. Takes the scope *.",
	}}
	RemoveAccount = Operation[commands.AccountName, commands.AccountName]{Run: UseCases.RemoveAccount, About: About{
		Name: "remove_account", Method: http.MethodDelete, Path: "/accounts", Role: access.RoleAdmin, Destructive: true, Title: "Stop serving an account",
		Summary: "Stops an account's jobs, whatever the service's settings say. Its cards wait until it is added again. Takes the scope *.",
	}}
	DismissAccounts = Operation[commands.Dismissal, commands.Dismissal]{Run: UseCases.DismissAccounts, About: About{
		Name: "dismiss_accounts", Method: http.MethodPost, Path: "/accounts/dismissals", Role: access.RoleAdmin, Title: "Dismiss waiting accounts",
		Summary: "Stops listing these accounts as waiting. They stay unserved, and can still be added. Takes the scope *.",
	}}
)
