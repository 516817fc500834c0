package hub

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

type installation struct {
	entity
	owner       *account
	selected    []*repo // nil means all, now and later
	permissions Permissions
	updated     time.Time
	suspended   time.Time
	budget      budget
}

// Install installs the App on an account and returns the installation's id.
// It covers the given repositories ("owner/name"), or with none given, all.
func (h *Hub) Install(owner string, repos ...string) (int64, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	in, err := h.install(owner, repos)
	if err != nil {
		return 0, err
	}
	return in.id, nil
}

func (h *Hub) install(owner string, repos []string) (*installation, error) {
	a := h.account(owner)
	switch {
	case h.app == nil:
		return nil, errors.New("there is no App to install")
	case a == nil:
		return nil, fmt.Errorf("there is no account %q", owner)
	case h.installationOn(a) != nil:
		return nil, fmt.Errorf("the App is already installed on %s", owner)
	}
	in := &installation{entity: h.newEntity("II"), owner: a, permissions: maps.Clone(h.app.permissions), updated: h.now()}
	for _, name := range repos {
		r := h.repoNamed(name)
		if r == nil || r.owner != a {
			return nil, fmt.Errorf("%s has no repository %q", owner, name)
		}
		in.selected = append(in.selected, r)
	}
	h.installations = append(h.installations, in)
	h.emitInstallation(in, "installation", "created", object{"repositories": each(h.reposOf(in), briefRepoJSON)})
	return in, nil
}

func (h *Hub) installationOn(a *account) *installation {
	return first(h.installations, func(in *installation) bool { return in.owner == a })
}

// installationFor returns the installation that covers r, or nil.
func (h *Hub) installationFor(r *repo) *installation {
	return first(h.installations, func(in *installation) bool { return in.covers(r) })
}

func (in *installation) covers(r *repo) bool {
	return r.owner == in.owner && !r.deleted && (in.selected == nil || slices.Contains(in.selected, r))
}

func (h *Hub) reposOf(in *installation) []*repo { return where(h.allRepos(), in.covers) }

func selection(repos []*repo) string {
	if repos == nil {
		return "all"
	}
	return "selected"
}

// subscriptions are the App's events that this installation lets it read.
func (h *Hub) subscriptions(in *installation) []string {
	return where(h.app.events, func(event string) bool { return in.permissions.allow(eventPermission[event], "read") })
}

func (h *Hub) installationJSON(in *installation) object {
	var suspender *account
	if !in.suspended.IsZero() {
		suspender = h.operator()
	}
	return object{
		"id": in.id, "app_id": h.app.id, "app_slug": h.app.slug, "client_id": h.app.clientID(),
		"account": h.accountJSON(in.owner), "target_id": in.owner.id, "target_type": in.owner.kind,
		"repository_selection": selection(in.selected), "single_file_name": nil,
		"permissions": in.permissions, "events": h.subscriptions(in),
		"created_at": in.created, "updated_at": in.updated,
		"suspended_at": orNull(in.suspended), "suspended_by": h.accountJSON(suspender),
		"access_tokens_url": h.APIURL() + "/app/installations/" + in.fullID() + "/access_tokens",
		"repositories_url":  h.APIURL() + "/installation/repositories",
		"html_url":          h.url + "/settings/installations/" + in.fullID(),
	}
}

func (h *Hub) emitRepositories(in *installation, action string, r *repo) {
	lists := object{"repositories_added": []object{}, "repositories_removed": []object{}}
	lists["repositories_"+action] = []object{briefRepoJSON(r)}
	h.emitInstallation(in, "installation_repositories", action,
		with(lists, object{"repository_selection": selection(in.selected), "requester": nil}))
}

// ownInstallations are none for an App other than the one that is installed.
func (c *call) ownInstallations() []*installation {
	if c.who.jwt && c.who.account != c.app.bot {
		return nil
	}
	return c.installations
}

func (c *call) listInstallations() (any, error) {
	return each(page(c, c.ownInstallations()), c.installationJSON), nil
}

func (c *call) namedInstallation() *installation {
	return first(c.ownInstallations(), func(in *installation) bool { return in.id == c.number("installation_id") })
}

func (c *call) showInstallation(in *installation) (any, error) {
	if in == nil {
		return nil, errNotFound
	}
	return c.installationJSON(in), nil
}

func (c *call) getInstallation() (any, error) { return c.showInstallation(c.namedInstallation()) }

func (c *call) getRepoInstallation() (any, error) {
	return c.showInstallation(c.installationFor(c.repo))
}

func (c *call) getAccountInstallation() (any, error) {
	return c.showInstallation(c.installationOn(c.account(c.params["org"] + c.params["username"])))
}

func (c *call) listInstallationRepos() (any, error) {
	repos := where(c.allRepos(), c.who.reaches)
	return object{
		"total_count": len(repos), "repository_selection": selection(c.who.installation.selected),
		"repositories": each(page(c, repos), c.repoJSON),
	}, nil
}
