package hub

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

type project struct {
	entity
	closedToApp                bool
	owner, creator             *account
	number                     int
	title, description, readme string
	public, closed, deleted    bool
	repos                      []*repo
	fields                     []*field
	items                      []*item
	views                      []*view
	workflows                  []*automation
}

type field struct {
	entity
	project  *project
	name     string
	dataType string // as GraphQL names it
	options  []*option
}

const singleSelect = "SINGLE_SELECT"

type option struct{ id, name, color, description string }

type view struct {
	entity
	project              *project
	number               int
	name, layout, filter string
	creator              *account
	visible, rows        []*field
	columns              []*field
}

// automation is one of a project's built-in workflows. They all work on its Status field.
type automation struct {
	entity
	project *project
	name    string
}

const (
	onAdded   = "Item added to project"
	onClosed  = "Item closed"
	onMerged  = "Pull request merged"
	onLinked  = "Pull request linked to issue"
	autoClose = "Auto-close issue"
)

var automatedStatus = map[string]string{onAdded: "Todo", onClosed: "Done", onMerged: "Done", onLinked: "In Progress"}

type item struct {
	entity
	project           *project
	content           *issue
	creator           *account
	updated, archived time.Time
	values            map[*field]*fieldValue
}

type fieldValue struct {
	entity
	setter  *account
	updated time.Time
	text    string // or an option's id, a date or a number
}

// mayUse admits a token with the permission, and any collaborator on one of the
// organisation's repositories. No permission reaches a personal account's projects.
func (c *call) mayUse(owner *account, level string) error {
	in := c.who.installation
	switch {
	case in == nil && slices.ContainsFunc(c.allRepos(), func(r *repo) bool { return r.owner == owner && r.roles[c.who.account] > None }):
		return nil
	case in == nil:
		return errNotFound
	case in.owner != owner || owner.kind != kindOrg || !c.who.holds("organization_projects", level):
		return errIntegration
	}
	return nil
}

func (c *call) mayRead(p *project) error {
	if p.deleted {
		return errNotFound
	}
	return c.mayUse(p.owner, "read")
}

func (h *Hub) projectsOf(owner *account) []*project {
	return where(h.projects, func(p *project) bool { return p.owner == owner })
}

func (h *Hub) projectNumbered(owner *account, number int) *project {
	return first(h.projectsOf(owner), func(p *project) bool { return p.number == number && !p.deleted })
}

// addProject starts a project as GitHub does: with a Status field, a table and built-in workflows.
func (h *Hub) addProject(owner, by *account, title string) *project {
	p := &project{entity: h.newEntity("PVT"), owner: owner, creator: by, title: title, number: len(h.projectsOf(owner)) + 1}
	h.projects, h.nodes[p.nodeID] = append(h.projects, p), p
	h.addField(p, "Title", "TITLE", nil)
	h.addField(p, "Status", singleSelect, []*option{
		{h.newOptionID(), "Todo", "GREEN", ""}, {h.newOptionID(), "In Progress", "YELLOW", ""}, {h.newOptionID(), "Done", "PURPLE", ""},
	})
	h.addView(view{project: p, name: "View 1", layout: "table", creator: by})
	for _, name := range []string{onClosed, onMerged, autoClose, onLinked, onAdded} {
		a := &automation{h.newEntity("PWF"), p, name}
		p.workflows, h.nodes[a.nodeID] = append(p.workflows, a), a
	}
	return p
}

func (h *Hub) newOptionID() string { return fmt.Sprintf("%08x", h.newEntity("").id) }

func (h *Hub) addField(p *project, name, dataType string, options []*option) *field {
	f := &field{h.newEntity("PVTF"), p, name, dataType, options}
	p.fields, h.nodes[f.nodeID] = append(p.fields, f), f
	return f
}

// addView gives a board the columns of Status, unless it says otherwise.
func (h *Hub) addView(v view) *view {
	p := v.project
	v.entity, v.number = h.newEntity("PVTV"), len(p.views)+1
	if len(v.visible) == 0 {
		v.visible = p.fields[:2:2]
	}
	if v.layout == "board" && len(v.columns) == 0 {
		v.columns = []*field{p.status()}
	}
	p.views, h.nodes[v.nodeID] = append(p.views, &v), &v
	return &v
}

func (p *project) status() *field { return p.fields[1] }

func (p *project) field(name string) *field {
	return first(p.fields, func(f *field) bool { return strings.EqualFold(f.name, name) })
}

func (f *field) option(id string) *option {
	return first(f.options, func(o *option) bool { return o.id == id })
}

func (p *project) runs(workflow string) bool {
	return slices.ContainsFunc(p.workflows, func(a *automation) bool { return a.name == workflow })
}

func (h *Hub) projectPage(p *project) string {
	return fmt.Sprintf("%s/orgs/%s/projects/%d", h.url, p.owner.login, p.number)
}

// HideProject keeps one of an organisation's Projects from the App. Its items are
// still entries in their issues' lists, which are null and FORBIDDEN.
func (h *Hub) HideProject(org string, number int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.projectNumbered(h.account(org), number); p != nil {
		p.closedToApp = true
	}
}
