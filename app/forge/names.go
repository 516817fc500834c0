// Package forge has what GitHub says and what can be written to it, as plain
// data. It decides nothing.
package forge

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/drover/drover/app/job"
)

// Login is a GitHub account's name. A bot's ends in "[bot]", and that of a
// deleted account is empty.
type Login string

// IsPerson reports whether l is somebody who can be mentioned or assigned.
func (l Login) IsPerson() bool { return l != "" && l != Policy && !l.IsBot() && !l.IsToken() }

// Is compares logins as GitHub does.
func (l Login) Is(other Login) bool { return strings.EqualFold(string(l), string(other)) }

// IsBot reports whether l is an App's user.
func (l Login) IsBot() bool { return strings.HasSuffix(string(l), "[bot]") }

func (l Login) String() string {
	if l == "" {
		return "a deleted account"
	}
	return string(l)
}

// IsToken reports whether l is a TokenLogin.
func (l Login) IsToken() bool { return strings.HasSuffix(string(l), tokenSuffix) }

// Bare is the login without the suffix of a token.
func (l Login) Bare() string { return strings.TrimSuffix(string(l), tokenSuffix) }

// tokenSuffix cannot be part of a login on GitHub, so nobody there can pass for a token.
const tokenSuffix = "[token]"

// TokenLogin is what the actions of one of Drover's own tokens are recorded under.
func TokenLogin(name string) Login { return Login(name + tokenSuffix) }

// Operator is what the operator's own actions are recorded under.
const Operator Login = "operator" + tokenSuffix

// Spoken names l within a sentence, with `code spans`.
func (l Login) Spoken() string {
	name, isToken := strings.CutSuffix(string(l), tokenSuffix)
	asker, token, isRelayed := strings.Cut(name, via)
	switch {
	case l == "":
		return l.String()
	case l == Operator:
		return "the operator"
	case isToken && isRelayed:
		return "`" + asker + "`, by way of the token `" + token + "`"
	case isToken:
		return "the token `" + name + "`"
	}
	return "`" + name + "`"
}

// via has spaces, as no name of a token has.
const via = " via "

// Proved is the token of a RelayedLogin, since that can give any name beside its own. Any other login is itself.
func (l Login) Proved() Login {
	if _, token, isRelayed := strings.Cut(string(l), via); isRelayed {
		return Login(token)
	}
	return l
}

// RelayedLogin is what is recorded for someone at another Drover, which holds one of this one's tokens.
func RelayedLogin(asker string, token Login) Login { return Login(asker+via) + token }

// RepoID is GitHub's id of a repository.
type RepoID int64

// RepoName is "owner/name".
type RepoName string

// Owner is the account that holds the repository.
func (n RepoName) Owner() Login {
	owner, _, _ := strings.Cut(string(n), "/")
	return Login(owner)
}

// Short is the name without its owner.
func (n RepoName) Short() string {
	_, name, _ := strings.Cut(string(n), "/")
	return name
}

// InstallationID is GitHub's id of one installation of the App.
type InstallationID int64

// NodeID is GitHub's GraphQL id of a thing.
type NodeID string

// Ref is a branch. Head is empty when it does not exist.
type Ref struct {
	Name string
	Head job.SHA
	// Tree names the files of Head.
	Tree job.SHA
	// Unmerged is true for another pull request's branch, where one is stacked on it.
	Unmerged bool
}

// IssueRef names an issue, or a pull request, as people do.
type IssueRef struct {
	Repo   RepoName
	Number int
}

func (r IssueRef) String() string { return fmt.Sprintf("%s#%d", r.Repo, r.Number) }

var issueRef = regexp.MustCompile(`^(?:([\w-]+/[\w.-]+)#(\d{1,9})|https?://[^/]+/([\w-]+/[\w.-]+)/(?:issues|pull)/(\d{1,9})(?:[/?#].*)?)$`)

// ParseIssueRef reads owner/repo#12, or the URL of an issue or a pull request.
func ParseIssueRef(text string) (IssueRef, error) {
	match := issueRef.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return IssueRef{}, fmt.Errorf("%q names no issue; write owner/repo#12, or give its URL", text)
	}
	number, err := strconv.Atoi(match[2] + match[4])
	return IssueRef{Repo: RepoName(match[1] + match[3]), Number: number}, err
}
