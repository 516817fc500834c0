package accounts_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

var (
	acme     = accounts.Identity{Login: "Acme", ID: 1}
	globex   = accounts.Identity{Login: "globex", ID: 2}
	namesake = accounts.Identity{Login: "acme", ID: 3}
)

func survey(roster *accounts.Roster, installed ...accounts.Identity) {
	var installations []board.Installation
	for n, account := range installed {
		installations = append(installations, board.Installation{ID: forge.InstallationID(n + 1), Account: account.Login, AccountID: account.ID})
	}
	roster.Survey(access.Scope{"acme"}, accounts.Links{}, installations)
}

func TestNamesAreTakenAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{
		"acme", " @Acme\r\n", "ACME/", "github.com/acme", "https://github.com/Acme/", "https://github.com/acme?tab=repositories",
		"https://github.com/orgs/acme/people", "http://localhost:8080/organizations/acme/settings", "https://github.com/acme/app/issues/3",
	} {
		if name, err := accounts.ParseName(typed); name != "acme" || err != nil {
			t.Errorf("%q gives %q, %v", typed, name, err)
		}
	}
	for typed, cause := range map[string]string{"": "not an account", "*": "anyone", "acme/app": "repository", "Acme Inc.": "not an account", "https://github.com/": "not an account"} {
		if _, err := accounts.ParseName(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", typed, err, cause)
		}
	}
}

func TestADecisionWinsOverTheSettings(t *testing.T) {
	for _, settings := range []access.Scope{{"acme"}, access.Everywhere()} {
		roster := accounts.Roster{List: accounts.List{Settings: settings}}
		if !roster.Serves(acme) || roster.Serves(globex) != settings.Unlimited() {
			t.Errorf("%v alone does not decide", settings)
		}
		if err := roster.Add("globex", 0); err != nil || !roster.Remove("acme") || roster.Serves(acme) || !roster.Serves(globex) {
			t.Errorf("under %v, the decisions %v do not hold: %v", settings, roster.Decisions, err)
		}
	}
}

func TestAMistypedNameLeavesNoTrace(t *testing.T) {
	var roster accounts.Roster
	if roster.Remove("glbex") {
		t.Error("an account that was never served is removed")
	}
	if err := roster.Add("glbex", 0); err != nil || !roster.Remove("glbex") || len(roster.Names()) > 0 {
		t.Errorf("the list still has %v: %v", roster.Names(), err)
	}
}

func TestAddingADismissedAccountAddsThatAccount(t *testing.T) {
	var roster accounts.Roster
	survey(&roster, globex)
	roster.Dismiss("globex")
	if err := roster.Add("globex", 0); err != nil || !roster.Serves(globex) || roster.Serves(accounts.Identity{Login: "globex", ID: 9}) {
		t.Errorf("the holders are %v: %v", roster.Holders, err)
	}
}

func TestADismissedAccountIsListedAsItIsNow(t *testing.T) {
	var roster accounts.Roster
	survey(&roster, globex)
	roster.Dismiss("globex")
	renamed := accounts.Identity{Login: "globex-inc", ID: globex.ID}
	survey(&roster, renamed)
	if !slices.Equal(roster.Dismissed, []accounts.Identity{renamed}) {
		t.Errorf("after a rename, the dismissed accounts are %v", roster.Dismissed)
	}
	survey(&roster, accounts.Identity{Login: acme.Login, ID: globex.ID})
	if len(roster.Dismissed) > 0 {
		t.Errorf("an account that the settings serve is dismissed: %v", roster.Dismissed)
	}
}

func TestANameThatChangesHandsIsNotServed(t *testing.T) {
	var roster accounts.Roster
	survey(&roster, acme)
	renamed := accounts.Identity{Login: "acme-inc", ID: acme.ID}
	survey(&roster, renamed, namesake)
	if roster.Serves(namesake) || !slices.Equal(roster.Waiting, []accounts.Identity{namesake, renamed}) {
		t.Fatalf("the waiting accounts are %v", roster.Waiting)
	}
	for _, id := range []forge.AccountID{0, acme.ID} {
		if err := roster.Add("acme", id); err == nil || roster.Serves(namesake) {
			t.Errorf("adding the name with the id %d gave %v", id, err)
		}
	}

	roster.Dismiss("acme")
	if err := roster.Add("acme", 0); err == nil || roster.Serves(namesake) {
		t.Errorf("adding the name of a dismissed namesake gave %v", err)
	}
	if err := roster.Add("acme", namesake.ID); err != nil || !roster.Serves(namesake) || roster.Serves(acme) {
		t.Errorf("adding it by its id leaves the holders %v: %v", roster.Holders, err)
	}
}

func TestStrangersCannotFloodTheRoster(t *testing.T) {
	var strangers []accounts.Identity
	for n := range 1000 {
		strangers = append(strangers, accounts.Identity{Login: forge.Login(fmt.Sprint("stranger-", n)), ID: forge.AccountID(n + 10)})
	}
	var roster accounts.Roster
	survey(&roster, strangers...)
	if len(roster.Waiting) != accounts.MaxWaiting || roster.MoreWaiting != 1000-accounts.MaxWaiting || !roster.Dismiss("stranger-999") {
		t.Fatalf("%d wait, and %d more", len(roster.Waiting), roster.MoreWaiting)
	}
	roster.Remove("acme")
	survey(&roster, accounts.Identity{Login: "new-name", ID: strangers[999].ID}, acme)
	if len(roster.Waiting) > 0 {
		t.Errorf("a dismissed or removed account waits again: %v", roster.Waiting)
	}
}

type source struct {
	accounts.Roster
	readings int
	err      error
}

func (s *source) AccountList(context.Context) (accounts.List, error) {
	s.readings++
	return accounts.List{Decisions: map[accounts.Name]bool{"globex": s.Serves(globex)}}, s.err
}

func TestTheGateReadsSeldomAndLetsANewAccountIn(t *testing.T) {
	var stored source
	now := time.Now()
	gate := accounts.Gate{Settings: access.Scope{"acme"}, Source: &stored, Rest: time.Second, Now: func() time.Time { return now }}
	for range 100 {
		if !gate.Admits(t.Context(), acme) || gate.Admits(t.Context(), globex) || stored.readings != 1 {
			t.Fatalf("the gate is wrong, or has read %d times", stored.readings)
		}
	}
	now = now.Add(time.Second)
	if err := stored.Add("globex", 0); err != nil || !gate.Admits(t.Context(), globex) {
		t.Errorf("an added account is kept out: %v", err)
	}
	now = now.Add(time.Second)
	stored.err = errors.New("down")
	if !gate.Admits(t.Context(), accounts.Identity{Login: "initech"}) {
		t.Error("a webhook is lost while the list cannot be read")
	}
}
