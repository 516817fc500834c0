package hub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// App is what the App's owner is given to run it with.
type App struct {
	ID            int64
	Slug          string
	ClientID      string
	ClientSecret  string
	PrivateKey    []byte // PKCS#1 PEM
	WebhookSecret string
	BotLogin      string // as REST spells it, with [bot]
	BotID         int64
}

// Permissions maps a permission such as "issues" to "read" or "write".
type Permissions map[string]string

func (p Permissions) allow(name, level string) bool {
	return p[name] == level || p[name] == "write" && level == "read"
}

// DefaultPermissions returns every permission that the hub enforces.
func DefaultPermissions() Permissions {
	return Permissions{
		"metadata": "read", "contents": "write", "issues": "write", "pull_requests": "write",
		"checks": "write", "statuses": "read", "actions": "write", "workflows": "write",
		"merge_queues": "read", "organization_projects": "write", "members": "read",
	}
}

// eventPermission names what an App must be able to read to subscribe to an
// event. Events about the installation itself are always sent.
var eventPermission = map[string]string{
	"issues": "issues", "issue_comment": "issues", "issue_dependencies": "issues", "sub_issues": "issues",
	"label": "metadata", "repository": "metadata", "installation_target": "metadata", "push": "contents",
	"pull_request": "pull_requests", "pull_request_review": "pull_requests",
	"pull_request_review_comment": "pull_requests", "pull_request_review_thread": "pull_requests",
	"check_run": "checks", "check_suite": "checks", "status": "statuses",
	"merge_group": "merge_queues", "projects_v2_item": "organization_projects",
}

type app struct {
	entity
	oauth
	name, slug  string
	owner, bot  *account
	permissions Permissions
	events      []string
	key         *rsa.PrivateKey
	secret      string
	webhookURL  string
	setupURL    string
	private     bool
	code        string // from the manifest flow, until it is converted
}

// appKey is shared by a process's hubs, because making a key is slow.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

func (h *Hub) newApp(name, slug string, owner *account) *app {
	return &app{
		entity: h.newEntity("A"), name: name, slug: slug, owner: owner,
		bot: h.ensureAccount(slug+"[bot]", kindBot), permissions: Permissions{"metadata": "read"}, events: []string{},
		oauth: oauth{clientSecret: rand.Text(), codes: map[string]consent{}},
	}
}

// register makes a the App that the hub serves.
func (h *Hub) register(a *app, permissions Permissions, events []string) error {
	key, err := appKey()
	if err != nil {
		return fmt.Errorf("make the App's key: %w", err)
	}
	a.key, a.secret, a.events = key, rand.Text(), append(a.events, events...)
	maps.Copy(a.permissions, permissions)
	h.apps = append(h.apps, a)
	h.app = a
	return nil
}

func (h *Hub) registerDefaultApp() error {
	permissions, events := h.cfg.Permissions, h.cfg.Events
	if permissions == nil {
		permissions = DefaultPermissions()
	}
	if events == nil {
		events = slices.Sorted(maps.Keys(eventPermission))
	}
	return h.register(h.newApp("Drover", "drover", h.operator()), permissions, events)
}

// App returns the App's credentials, or the zero App while there is none.
func (h *Hub) App() App {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.app
	if a == nil {
		return App{}
	}
	return App{a.id, a.slug, a.clientID(), a.clientSecret, a.pem(), a.secret, a.bot.login, a.bot.id}
}

// SetWebhookURL says where later events go. With none they are not sent.
func (h *Hub) SetWebhookURL(url string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.app != nil {
		h.app.webhookURL = url
	}
}

func (a *app) clientID() string { return "Iv23li" + a.fullID() }

func (a *app) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(a.key)})
}

func (h *Hub) appJSON(a *app) object {
	page := h.url + "/apps/" + a.slug
	return object{
		"id": a.id, "node_id": a.nodeID, "slug": a.slug, "name": a.name, "client_id": a.clientID(), "description": "",
		"owner": h.accountJSON(a.owner), "external_url": page, "html_url": page,
		"permissions": a.permissions, "events": a.events, "created_at": a.created, "updated_at": a.created,
	}
}

// viaAppJSON is performed_via_github_app for something that author wrote.
func (h *Hub) viaAppJSON(author *account) object {
	if h.app == nil || author != h.app.bot {
		return nil
	}
	return h.appJSON(h.app)
}

func (c *call) getApp() (any, error) {
	a := first(c.apps, func(a *app) bool { return a.bot == c.who.account })
	return with(c.appJSON(a), object{"installations_count": len(c.ownInstallations())}), nil
}
