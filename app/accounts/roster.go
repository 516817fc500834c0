package accounts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// MaxWaiting is how many waiting installations are listed, newest first. Others are only counted, and can still be added by name.
//
//drover:limit service
const MaxWaiting = 50

// maxDismissed is how many dismissed accounts are remembered. Beyond that, the earliest waits again.
//
//drover:limit service
const maxDismissed = 2000

// Roster is the list, with what waits for the operator's decision. It is stored as JSON.
type Roster struct {
	List
	// Waiting have installed the App and are not served. MoreWaiting counts those that have no room.
	Waiting     []Identity `json:"waiting,omitempty"`
	MoreWaiting int        `json:"more_waiting,omitempty"`
	Dismissed   []Identity `json:"dismissed,omitempty"`
	Links       Links      `json:"links,omitzero"`
}

// Links are the pages on GitHub by which the App reaches another account.
type Links struct {
	Install    string `json:"install_url,omitempty" doc:"Where an account's owner installs the App."`
	Visibility string `json:"visibility_url,omitempty" doc:"Where the App's owner makes it public. A private App can be installed on its owner alone."`
}

// Of gives the account that an installation is on.
func Of(installation board.Installation) Identity {
	return Identity{Login: installation.Account, ID: installation.AccountID}
}

// Names lists the accounts that the settings or a decision name, in order.
func (l List) Names() []Name {
	names := slices.Collect(maps.Keys(l.Decisions))
	for _, entry := range l.Settings {
		if !(access.Scope{entry}).Unlimited() {
			names = append(names, Name(entry))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Survey takes note of everywhere that the App is installed.
func (r *Roster) Survey(settings access.Scope, links Links, installed []board.Installation) {
	r.Settings = settings
	r.Links = links
	r.Waiting = nil
	r.updateDismissed(installed)
	newestFirst := func(a, b board.Installation) int { return cmp.Compare(b.ID, a.ID) }
	for _, installation := range slices.SortedFunc(slices.Values(installed), newestFirst) {
		account := Of(installation)
		if r.Serves(account) {
			r.Hold(account)
		} else if !r.IsSettled(account) {
			r.Waiting = append(r.Waiting, account)
		}
	}
	r.MoreWaiting = max(len(r.Waiting)-MaxWaiting, 0)
	r.Waiting = r.Waiting[:len(r.Waiting)-r.MoreWaiting]
}

// updateDismissed follows renames, and drops the accounts that are served by now.
func (r *Roster) updateDismissed(installed []board.Installation) {
	logins := map[forge.AccountID]forge.Login{}
	for _, installation := range installed {
		logins[installation.AccountID] = installation.Account
	}
	var dismissed []Identity
	for _, account := range r.Dismissed {
		account.Login = cmp.Or(logins[account.ID], account.Login)
		if !r.Serves(account) {
			dismissed = append(dismissed, account)
		}
	}
	r.Dismissed = dismissed
}

// Dismissals lists the dismissed accounts, latest first. It leaves out one whose name another has taken since.
func (r *Roster) Dismissals() (dismissed []Identity) {
	taken := map[Name]bool{}
	for _, account := range r.Waiting {
		taken[NameOf(account.Login)] = true
	}
	for _, account := range slices.Backward(r.Dismissed) {
		if name := NameOf(account.Login); !taken[name] {
			taken[name] = true
			dismissed = append(dismissed, account)
		}
	}
	return dismissed
}

// IsSettled reports whether the operator has decided on an account, or dismissed it.
func (r *Roster) IsSettled(account Identity) bool {
	_, decided := r.Decisions[NameOf(account.Login)]
	return decided && !r.IsNamesake(account) || slices.ContainsFunc(r.Dismissed, func(other Identity) bool { return other.ID == account.ID })
}

// Hold ties a served name to the account that has it now, unless it is tied already.
func (r *Roster) Hold(account Identity) {
	if !r.IsTied(account) {
		r.tie(NameOf(account.Login), account.ID)
	}
}

func (r *Roster) tie(name Name, id forge.AccountID) {
	if id == 0 {
		return
	}
	if r.Holders == nil {
		r.Holders = map[Name]forge.AccountID{}
	}
	r.Holders[name] = id
}

func (r *Roster) decide(name Name, served bool) {
	if r.Decisions == nil {
		r.Decisions = map[Name]bool{}
	}
	r.Decisions[name] = served
}

func named(name Name) func(Identity) bool {
	return func(account Identity) bool { return NameOf(account.Login) == name }
}

// HasMet reports whether an account of this name waits, or did until it was dismissed.
func (r *Roster) HasMet(name Name) bool {
	_, found := r.met(name)
	return found
}

// met gives the account that was last seen under a name.
func (r *Roster) met(name Name) (account Identity, found bool) {
	latestFirst := slices.Concat(r.Waiting, r.Dismissals())
	at := slices.IndexFunc(latestFirst, named(name))
	if at < 0 {
		return Identity{}, false
	}
	return latestFirst[at], true
}

// Add serves an account. A namesake is served only by its id, so that a script
// which adds the same names every day never lets one in. Otherwise id may be zero.
func (r *Roster) Add(name Name, id forge.AccountID) error {
	if met, found := r.met(name); found {
		switch {
		case id == 0 && r.IsNamesake(met):
			return fmt.Errorf("the name %s has passed to another account than the one that was served; if you trust that one, add it with the id %d", name, met.ID)
		case id != 0 && id != met.ID:
			return fmt.Errorf("the account that is named %s now has the id %d, not %d", name, met.ID, id)
		default:
			id = met.ID
		}
	}
	r.decide(name, true)
	r.tie(name, id)
	r.Waiting = slices.DeleteFunc(r.Waiting, named(name))
	r.Dismissed = slices.DeleteFunc(r.Dismissed, named(name))
	return nil
}

// Remove stops serving an account. It reports false for one that never was served.
func (r *Roster) Remove(name Name) bool {
	_, decided := r.Decisions[name]
	inSettings := r.Settings.CoversAccount(forge.Login(name))
	switch {
	case !decided && !inSettings:
		return false
	case !inSettings && r.Holders[name] == 0:
		// The App was never installed there, as with a mistyped name, so nothing needs remembering.
		delete(r.Decisions, name)
	default:
		r.decide(name, false)
	}
	return true
}

// Dismiss stops a waiting account from waiting, even if it installs the App again.
// It reports false for one that neither waits nor is dismissed.
func (r *Roster) Dismiss(name Name) bool {
	at := slices.IndexFunc(r.Waiting, named(name))
	if at < 0 {
		return slices.ContainsFunc(r.Dismissed, named(name))
	}
	r.Dismissed = append(r.Dismissed, r.Waiting[at])
	r.Dismissed = r.Dismissed[max(len(r.Dismissed)-maxDismissed, 0):]
	r.Waiting = slices.Delete(r.Waiting, at, at+1)
	return true
}
