package portfolio

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/drover/drover/app/forge"
)

// Name is a card as people write it: acme/app#12, or acme/app@KEY while it is
// only planned. A remote's cards have its name in front: ghes:acme/app#12.
type Name string

// Ref is a Name taken apart. It has a Number or a Key.
type Ref struct {
	Repo   forge.RepoName
	Number int
	Key    string
}

// Name is the inverse of Name.Parse.
func (r Ref) Name() Name {
	if r.Key != "" {
		return Name(string(r.Repo) + "@" + r.Key)
	}
	return Name(string(r.Repo) + "#" + strconv.Itoa(r.Number))
}

// Path is the card's place below /cards, in the API and in the console. NameAt is its inverse.
func (r Ref) Path() string {
	if r.Key != "" {
		return string(r.Repo) + "/@" + r.Key
	}
	return string(r.Repo) + "/" + strconv.Itoa(r.Number)
}

// NameAt names the card whose path ends in a number, or in @KEY.
func NameAt(repo forge.RepoName, end string) Name {
	if strings.HasPrefix(end, "@") {
		return Name(string(repo) + end)
	}
	return Name(string(repo) + "#" + end)
}

// Remote splits off the name of the remote, which is empty for a card of this service.
func (r Ref) Remote() (remote string, there Ref) {
	remote, repo, isRemote := strings.Cut(string(r.Repo), ":")
	if !isRemote {
		return "", r
	}
	r.Repo = forge.RepoName(repo)
	return strings.ToLower(remote), r
}

// RemoteOf is the name of a board's remote. It is empty for a board of this service.
func RemoteOf(repo forge.RepoName) string {
	remote, _ := Ref{Repo: repo}.Remote()
	return remote
}

// OnRemote is the name that a remote's board has in this service.
func OnRemote(remote string, there forge.RepoName) forge.RepoName {
	return forge.RepoName(remote) + ":" + there
}

// KeyPattern is what the key of a planned card looks like.
const KeyPattern = `[\w.:-]{1,100}`

var name = regexp.MustCompile(`^((?:[A-Za-z0-9-]+:)?[\w-]+/[\w.-]+)(?:#([1-9]\d{0,8})|@(` + KeyPattern + `))$`)

// Parse also takes an issue's URL.
func (n Name) Parse() (Ref, error) {
	if match := name.FindStringSubmatch(strings.TrimSpace(string(n))); match != nil {
		number, _ := strconv.Atoi(match[2])
		return Ref{Repo: forge.RepoName(match[1]), Number: number, Key: match[3]}, nil
	}
	issue, err := forge.ParseIssueRef(string(n))
	if err != nil || issue.Number == 0 {
		return Ref{}, fmt.Errorf("%.200q names no card; write owner/repo#12, or give its URL", n)
	}
	return Ref{Repo: issue.Repo, Number: issue.Number}, nil
}

// Repo is the repository of a name that Ref.Name has made.
func (n Name) Repo() forge.RepoName {
	if end := strings.IndexAny(string(n), "#@"); end >= 0 {
		return forge.RepoName(n[:end])
	}
	return forge.RepoName(n)
}

var repoURL = regexp.MustCompile(`^https?://[^/]+/([\w-]+/[\w.-]+?)(?:\.git)?/?$`)

// RepoNamed reads a board as people type it: owner/name, or its URL.
func RepoNamed(typed string) forge.RepoName {
	return forge.RepoName(repoURL.ReplaceAllString(strings.TrimSpace(typed), "$1"))
}

var mention = regexp.MustCompile(`(?:[a-z0-9-]+:)?[\w-]+/[\w.-]+(?:#\d+|@` + KeyPattern + `)`)

// Conceal takes out of a text the names of the cards that its reader may not see.
func Conceal(text string, visible func(forge.RepoName) bool) string {
	if !strings.ContainsAny(text, "#@") {
		return text
	}
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		if visible(Name(found).Repo()) {
			return found
		}
		return "another card"
	})
}
