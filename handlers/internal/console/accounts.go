package console

import (
	"strconv"
	"strings"

	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

type accountsPage struct {
	query.AccountList
	Rows []accountRow
	// MoreDismissed counts those that the page has no room for.
	MoreDismissed int
}

type accountRow struct {
	query.Account
	Mark mark
}

func (r accountRow) IsRemoved() bool { return r.State == query.AccountRemoved }

func (r accountRow) LacksApp() bool { return r.State == query.AccountNotInstalled }

var accountMarks = map[query.AccountState]mark{
	query.AccountServed:       {Tone: good, Label: "Served"},
	query.AccountNotInstalled: {Tone: warning, Label: "The App is not installed"},
	query.AccountSuspended:    {Tone: warning, Label: "The App is suspended"},
	query.AccountRemoved:      {Tone: plain, Label: "Removed"},
}

func (c *Console) accounts(v visit) (accountsPage, error) {
	list, err := c.Cases.Accounts(v.Context(), v.Writer(), struct{}{})
	page := accountsPage{AccountList: list}
	// One press dismisses no more than this, so all of the last one are shown.
	page.Dismissed, page.MoreDismissed = first(list.Dismissed, accounts.MaxWaiting)
	for _, account := range list.Accounts {
		page.Rows = append(page.Rows, accountRow{Account: account, Mark: accountMarks[account.State]})
	}
	return page, err
}

// maxWaitingNeeds keeps strangers from crowding out the operator's own work.
const maxWaitingNeeds = 3

// waitingAccounts are the operator's business alone.
func (c *Console) waitingAccounts(v visit, chosen string) (section[query.WaitingAccount], error) {
	waiting := section[query.WaitingAccount]{needKind: needKind{ID: accountsID, Title: "Accounts"}}
	if !v.IsOperator() || v.where() != (query.Where{}) {
		return waiting, nil
	}
	list, err := c.Cases.Accounts(v.Context(), v.Writer(), struct{}{})
	for _, account := range list.Waiting {
		if query.Matches(string(account.Name), v.FormValue("text")) {
			waiting.Items = append(waiting.Items, account)
		}
	}
	waiting.Total = len(waiting.Items)
	switch chosen {
	case "":
		waiting.Items, _ = first(waiting.Items, maxWaitingNeeds)
	case accountsID:
	default:
		waiting.Items = nil
	}
	return waiting, err
}

func (c *Console) addAccount(v visit) (string, error) {
	id, _ := strconv.ParseInt(v.FormValue("account-id"), 10, 64) // Only the button of a waiting account sends one.
	added, err := c.Cases.AddAccount(v.Context(), v.Writer(), commands.NewAccount{AccountName: v.accountName(), ID: forge.AccountID(id)})
	if !added.Installed {
		return "Added " + added.Name + ". It is served once the App is installed there.", err
	}
	return "Serving " + added.Name + ".", err
}

func (c *Console) removeAccount(v visit) (string, error) {
	removed, err := c.Cases.RemoveAccount(v.Context(), v.Writer(), v.accountName())
	return "Removed " + removed.Name + ".", err
}

func (c *Console) dismissAccounts(v visit) (string, error) {
	dismissed, err := c.Cases.DismissAccounts(v.Context(), v.Writer(), commands.Dismissal{Names: strings.Fields(v.FormValue("names"))})
	if len(dismissed.Names) > 1 {
		return "Dismissed " + count(len(dismissed.Names)) + " accounts.", err
	}
	return "Dismissed " + strings.Join(dismissed.Names, "") + ".", err
}

func (v visit) accountName() commands.AccountName {
	return commands.AccountName{Name: v.FormValue("name")}
}
