// Package accounts says whose installations of the App are served.
//
// There is one rule. What the operator last decided for an account, by adding or
// removing it, holds. For every other account, the service's settings decide.
package accounts

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
)

// Name is an account's login in lower case.
type Name string

// NameOf gives the name of a login.
func NameOf(login forge.Login) Name { return Name(strings.ToLower(string(login))) }

var (
	// page captures the account in an address on GitHub.
	page = regexp.MustCompile(`^(?:https?://[^/]+|[^/]+\.[^/]+)/(?:orgs/|organizations/|users/)?([^/?#]*)`)
	name = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,99}$`)
)

// ParseName takes a login in any letter case, with or without an @, or the address of one of its pages.
func ParseName(typed string) (Name, error) {
	text := strings.ToLower(strings.TrimSpace(typed))
	if match := page.FindStringSubmatch(text); match != nil {
		text = match[1]
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "@"), "/")
	switch {
	case name.MatchString(text):
		return Name(text), nil
	case text == "*":
		return "", fmt.Errorf("name each account, because %q would let anyone on GitHub use your runners", text)
	case strings.Contains(text, "/"):
		return "", fmt.Errorf("%.100q is a repository; name its account, and choose repositories when installing the App", typed)
	}
	return "", fmt.Errorf("%.100q is not an account; give the name in its address on GitHub, such as acme", typed)
}

// Identity is an account. Its owner can give the login up, and anyone can then take it. The id never changes.
type Identity struct {
	Login forge.Login `json:"login"`
	// ID is zero where it is not known.
	ID forge.AccountID `json:"id"`
}

// List is all that it takes to tell whether an account is served. It is stored as JSON.
type List struct {
	// Settings are the accounts of --accounts, or else of the App's credentials.
	Settings access.Scope `json:"settings,omitempty"`
	// Decisions has true for an account that the operator added, and false for one that they removed.
	Decisions map[Name]bool `json:"decisions,omitempty"`
	// Holders has the account that was first served under each name.
	Holders map[Name]forge.AccountID `json:"holders,omitempty"`
}

// Under gives the list with a process's own settings, which may be newer than those stored.
func (l List) Under(settings access.Scope) List {
	l.Settings = settings
	return l
}

// Serves reports whether an account's installation counts.
func (l List) Serves(account Identity) bool {
	return l.includes(NameOf(account.Login)) && !l.IsNamesake(account)
}

func (l List) includes(name Name) bool {
	if added, decided := l.Decisions[name]; decided {
		return added
	}
	return l.Settings.CoversAccount(forge.Login(name))
}

// IsNamesake reports whether an account has a name that meant another to the
// operator. Settings that serve anyone trust no name, so they know no namesake.
func (l List) IsNamesake(account Identity) bool {
	holder := l.Holders[NameOf(account.Login)]
	return holder != 0 && account.ID != 0 && holder != account.ID && !l.Settings.Unlimited()
}

// IsTied reports whether nothing more needs remembering of a served account.
func (l List) IsTied(account Identity) bool {
	return l.Holders[NameOf(account.Login)] != 0 || l.Settings.Unlimited()
}

// FormerName is one under which a renamed account was served, or empty.
func (l List) FormerName(account Identity) Name {
	for _, name := range l.Names() {
		if l.Holders[name] == account.ID && name != NameOf(account.Login) {
			return name
		}
	}
	return ""
}
