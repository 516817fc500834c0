package access

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
)

// everything is the entry of a scope or a list of accounts that has no limit.
const everything = "*"

// Scope lists what a token reaches, in lower case: accounts, repositories as
// "owner/name", or "*". Those of a remote have its name and a colon in front.
type Scope []string

// Everywhere is the scope that reaches every allowed account.
func Everywhere() Scope { return Scope{everything} }

var scopeEntry = regexp.MustCompile(`^(\*|([a-z0-9-]+:)?[a-z0-9][a-z0-9_-]*(/[a-z0-9._-]+)?)$`)

// ParseScope checks entries that a person typed.
func ParseScope(entries []string) (Scope, error) {
	var scope Scope
	for _, typed := range entries {
		entry := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), "@"), "/*")
		if entry == "" {
			continue
		}
		if !scopeEntry.MatchString(entry) {
			return nil, fmt.Errorf("%q is neither an account nor owner/name", typed)
		}
		scope = append(scope, entry)
	}
	return scope, nil
}

// UnmarshalJSON ignores letter case, since people write the App's credentials by hand too.
func (s *Scope) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(bytes.ToLower(text), (*[]string)(s))
}

// Unlimited reports whether the scope reaches every allowed account.
func (s Scope) Unlimited() bool { return slices.Contains(s, everything) }

// Covers reports whether the scope reaches a repository.
func (s Scope) Covers(repo forge.RepoName) bool {
	return s.CoversAccount(repo.Owner()) || slices.Contains(s, strings.ToLower(string(repo)))
}

// CoversAccount reports whether the scope reaches all of an account.
func (s Scope) CoversAccount(account forge.Login) bool {
	return s.Unlimited() || slices.Contains(s, strings.ToLower(string(account)))
}

// Unmatched lists the entries that reach none of the repositories, as a mistyped one does.
// It passes over those of remotes.
func (s Scope) Unmatched(repos []forge.RepoName) []string {
	return slices.DeleteFunc(slices.Clone(s), func(entry string) bool {
		return entry == everything || strings.Contains(entry, ":") || slices.ContainsFunc(repos, Scope{entry}.Covers)
	})
}

// OnRemotes lists the entries that name a remote's accounts and repositories.
func (s Scope) OnRemotes() Scope {
	return slices.DeleteFunc(slices.Clone(s), func(entry string) bool { return !strings.Contains(entry, ":") })
}

// ParseAccounts checks the operator's list of accounts.
func ParseAccounts(entries []string) (Scope, error) {
	accounts, err := ParseScope(entries)
	for _, account := range accounts {
		if strings.Contains(account, ":") {
			return nil, fmt.Errorf("%q is not an account", account)
		}
		if strings.Contains(account, "/") {
			return nil, fmt.Errorf("%q is a repository; name its account, and choose repositories when installing the App", account)
		}
	}
	return accounts, err
}
