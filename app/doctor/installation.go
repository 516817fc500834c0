package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/setup"
)

// settingsOf is where an account's owner configures the installation.
func (v *visit) settingsOf(i board.Installation) string {
	return fmt.Sprintf("%s/installations/%d", v.Site.Settings(i.Account, i.Organization), i.ID)
}

// meetAccounts leaves only the settings if the store cannot be read.
func (v *visit) meetAccounts(ctx context.Context) (findings Findings) {
	if v.Store != nil {
		var err error
		v.roster, err = v.Store.Roster(ctx)
		if err != nil {
			findings = storeIsDown(err)
		}
	}
	v.roster.Settings = v.Accounts
	return findings
}

// wantedAccounts are those on which the App should be installed.
func (v *visit) wantedAccounts() (wanted access.Scope) {
	if v.Accounts.Unlimited() {
		wanted = access.Everywhere()
	}
	for _, name := range v.roster.Names() {
		if v.roster.Serves(accounts.Identity{Login: forge.Login(name)}) {
			wanted = append(wanted, string(name))
		}
	}
	return wanted
}

// checkUnserved finds no fault with a stranger who has installed a public App, unless it is asked about them.
func (v *visit) checkUnserved(installation board.Installation, asked bool) Findings {
	it := about(Installation, string(installation.Account))
	account := accounts.Of(installation)
	say := it.warning
	if asked {
		say = it.problem
	} else if v.roster.IsSettled(account) {
		return nil
	}
	why := "the account is not among the allowed accounts"
	command := fmt.Sprint("drover accounts add ", accounts.NameOf(account.Login))
	if v.roster.IsNamesake(account) {
		why = "it is not the account that was served under this name"
		command += fmt.Sprint(" --id ", account.ID)
	}
	return say("the App is installed, but Drover ignores it: %s", why).
		fix(fmt.Sprintf("To serve it beside the others, run `%s`. Otherwise its owner can uninstall the App.", command), v.settingsOf(installation))
}

func (v *visit) checkInstalled(wanted access.Scope, installations []board.Installation) (findings Findings) {
	if wanted.Unlimited() && len(installations) == 0 {
		return about(Installation, "").problem("the App is not installed anywhere").fix("Install it.", v.app.InstallURL())
	}
	for _, account := range wanted {
		if account == "*" || slices.ContainsFunc(installations, func(i board.Installation) bool { return i.Account.Is(forge.Login(account)) }) {
			continue
		}
		advice := "Install it."
		if !v.app.Owner.Is(forge.Login(account)) {
			advice = "Check the spelling, and install it. An App must be public to be installed beyond its owner: see " + v.Site.AdvancedSettings(v.app)
		}
		findings = append(findings, about(Installation, account).problem("the App is not installed on this account").fix(advice, v.app.InstallURL())...)
	}
	return findings
}

func (v *visit) checkPermissions(_ context.Context, installation board.Installation) (findings Findings) {
	it := about(Permissions, string(installation.Account))
	for _, needed := range setup.Permissions(installation.Organization) {
		if needed.GrantedBy(installation.Permissions) {
			continue
		}
		verdict := Problem
		if needed.Optional {
			verdict = Warning
		}
		advice := fmt.Sprintf("Give the App %s access to %s. An owner of %s then accepts that at %s",
			needed.Access, needed.Title, installation.Account, v.settingsOf(installation))
		findings = append(findings, it.say(verdict, "without %s: %s, Drover cannot %s", needed.Name, needed.Access, needed.Purpose).
			fix(advice, v.Site.AppSettings(v.app)+"/permissions")...)
	}
	if len(findings) == 0 {
		return it.ok("all that Drover needs is granted")
	}
	return findings
}

func (v *visit) checkEvents(_ context.Context, installation board.Installation) Findings {
	if !v.Webhooks {
		return nil
	}
	it := about(Events, string(installation.Account))
	missing := slices.DeleteFunc(setup.Events(installation.Organization), func(event string) bool {
		return slices.Contains(installation.Events, event) || v.Site.Lacks(event)
	})
	if len(missing) == 0 {
		return it.ok("all that Drover listens for is sent")
	}
	verdict := Warning
	if slices.ContainsFunc(missing, setup.Essential) {
		verdict = Problem
	}
	return it.say(verdict, "GitHub does not send %s, so Drover learns of those changes late", strings.Join(missing, ", ")).
		fix("Tick each under \"Subscribe to events\", which offers an event once the App has its permission.", v.Site.AppSettings(v.app)+"/permissions")
}
