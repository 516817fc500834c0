package hub

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

type accountKind string

const (
	kindUser accountKind = "User"
	kindOrg  accountKind = "Organization"
	kindBot  accountKind = "Bot"
)

type account struct {
	entity
	login string // a bot's ends in [bot]
	kind  accountKind
	token string // a user's
	name  string // a user's, if their profile has one

	inEnterprise bool
}

// AddUser creates a person, unless they exist, and returns their token.
func (h *Hub) AddUser(login string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ensureAccount(login, kindUser).token
}

// NameUser sets the name in a person's profile.
func (h *Hub) NameUser(login, name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ensureAccount(login, kindUser).name = name
}

func (h *Hub) account(login string) *account { return h.accounts[strings.ToLower(login)] }

func (h *Hub) ensureAccount(login string, kind accountKind) *account {
	if a := h.account(login); a != nil {
		return a
	}
	a := &account{entity: h.newEntity(string(kind[0])), login: login, kind: kind}
	h.accounts[strings.ToLower(login)], h.nodes[a.nodeID] = a, a
	if kind == kindUser {
		a.token = "ghp_" + (rand.Text() + rand.Text())[:36]
		h.tokens[a.token] = &principal{account: a}
	}
	return a
}

// operator is the person behind the hub's own methods, and the App's owner.
func (h *Hub) operator() *account { return h.ensureAccount("operator", kindUser) }

func (a *account) email() string {
	return fmt.Sprintf("%d+%s@users.noreply.github.com", a.id, a.login)
}

func (h *Hub) signature(a *account) bare.Signature {
	return bare.Signature{Name: a.login, Email: a.email(), Date: h.now()}
}

// accountByEmail links a commit to an account as GitHub does: by address alone.
func (h *Hub) accountByEmail(email string) *account {
	for _, a := range h.accounts {
		if strings.EqualFold(a.email(), email) {
			return a
		}
	}
	return nil
}

func (h *Hub) accountJSON(a *account) object {
	if a == nil {
		return nil
	}
	login := url.PathEscape(a.login)
	self := h.APIURL() + "/users/" + login
	return withURLs(object{
		"login": a.login, "id": a.id, "node_id": a.nodeID, "type": a.kind, "site_admin": false, "gravatar_id": "",
		"url": self, "html_url": h.url + "/" + login, "avatar_url": h.url + "/avatars/" + a.fullID(),
	}, self, map[string]string{
		"events": "/events{/privacy}", "followers": "/followers", "following": "/following{/other_user}",
		"gists": "/gists{/gist_id}", "organizations": "/orgs", "received_events": "/received_events",
		"repos": "/repos", "starred": "/starred{/owner}{/repo}", "subscriptions": "/subscriptions",
	})
}

func (h *Hub) organizationJSON(a *account) object {
	self := h.APIURL() + "/orgs/" + a.login
	return withURLs(object{
		"login": a.login, "id": a.id, "node_id": a.nodeID, "description": nil,
		"url": self, "avatar_url": h.url + "/avatars/" + a.fullID(),
	}, self, map[string]string{
		"repos": "/repos", "events": "/events", "hooks": "/hooks", "issues": "/issues",
		"members": "/members{/member}", "public_members": "/public_members{/member}",
	})
}

func (h *Hub) profileJSON(a *account) object {
	return with(h.accountJSON(a), object{
		"name": nil, "bio": nil, "blog": "", "company": nil, "email": nil, "hireable": nil, "location": nil,
		"followers": 0, "following": 0, "public_gists": 0, "public_repos": 0, "user_view_type": "public",
		"created_at": a.created, "updated_at": a.created,
	})
}

func (c *call) getUser() (any, error) {
	a := c.account(c.params["username"])
	if a == nil {
		return nil, errNotFound
	}
	return c.profileJSON(a), nil
}

func (c *call) getSelf() (any, error) { return c.profileJSON(c.who.account), nil }
