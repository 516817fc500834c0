package hub

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// projectPart is a project, or something in one.
type projectPart interface {
	node
	home() *project
}

func (p *project) home() *project    { return p }
func (f *field) home() *project      { return f.project }
func (v *view) home() *project       { return v.project }
func (it *item) home() *project      { return it.project }
func (a *automation) home() *project { return a.project }

// changing adapts a mutation of the part that one of its inputs names.
func changing[T projectPart](c *call, input string, mutate func(T, graph.Args) (any, error)) graph.Resolver {
	return func(in graph.Args) (any, error) {
		part, err := lookup[T](c, in.String(input))
		if err != nil {
			return nil, err
		}
		if !in.Admits("projectId", part.home().nodeID) {
			return nil, unprocessable("The item does not exist in the project")
		}
		if err := c.mayUse(part.home().owner, "write"); err != nil {
			return nil, err
		}
		return mutate(part, in)
	}
}

func (c *call) projectMutations() map[string]graph.Resolver {
	return map[string]graph.Resolver{
		"createProjectV2":               c.createProject,
		"updateProjectV2":               changing(c, "projectId", c.updateProject),
		"deleteProjectV2":               changing(c, "projectId", c.deleteProject),
		"linkProjectV2ToRepository":     changing(c, "projectId", c.linkProject),
		"createProjectV2Field":          changing(c, "projectId", c.createField),
		"updateProjectV2Field":          changing(c, "fieldId", c.updateField),
		"deleteProjectV2Field":          changing(c, "fieldId", c.deleteField),
		"createProjectV2View":           changing(c, "projectId", c.createPlainView),
		"updateProjectV2View":           changing(c, "viewId", c.updateView),
		"deleteProjectV2Workflow":       changing(c, "workflowId", c.deleteAutomation),
		"addProjectV2ItemById":          changing(c, "projectId", c.addItemByID),
		"updateProjectV2ItemFieldValue": changing(c, "itemId", c.setItemValue),
		"clearProjectV2ItemFieldValue":  changing(c, "itemId", c.setItemValue),
		"archiveProjectV2Item":          changing(c, "itemId", c.archiving(true)),
		"unarchiveProjectV2Item":        changing(c, "itemId", c.archiving(false)),
		"deleteProjectV2Item":           changing(c, "itemId", c.deleteItemByID),
	}
}

func (c *call) createProject(in graph.Args) (any, error) {
	owner, err := lookup[*account](c, in.String("ownerId"))
	if err != nil {
		return nil, err
	}
	if err := c.mayUse(owner, "write"); err != nil {
		return nil, err
	}
	var repos []*repo
	if in.Has("repositoryId") {
		r, err := c.linkable(owner, in)
		if err != nil {
			return nil, err
		}
		repos = append(repos, r)
	}
	p := c.addProject(owner, c.who.account, in.String("title"))
	p.repos = repos
	return object{"projectV2": c.lazy(p)}, nil
}

func (c *call) linkable(owner *account, in graph.Args) (*repo, error) {
	r, err := lookup[*repo](c, in.String("repositoryId"))
	if err != nil {
		return nil, err
	}
	if r.owner != owner {
		return nil, unprocessable("Only projects owned by the same owner as the repository can be linked.")
	}
	return r, c.who.may(r, writing(Write, "contents"))
}

func (c *call) linkProject(p *project, in graph.Args) (any, error) {
	r, err := c.linkable(p.owner, in)
	if err != nil {
		return nil, err
	}
	p.repos = append(without(p.repos, r), r)
	return object{"repository": c.lazy(r)}, nil
}

func (c *call) updateProject(p *project, in graph.Args) (any, error) {
	graph.Assign(in, map[string]*string{"title": &p.title, "shortDescription": &p.description, "readme": &p.readme})
	graph.Assign(in, map[string]*bool{"public": &p.public, "closed": &p.closed})
	return object{"projectV2": c.lazy(p)}, nil
}

func (c *call) deleteProject(p *project, _ graph.Args) (any, error) {
	last, err := p.graph(c)
	p.deleted = true
	return object{"projectV2": last}, err
}

const maxFields, maxOptions = 50, 50

// options makes a new option of each that comes without the id of an old one.
func (c *call) options(in graph.Args, old *field) ([]*option, error) {
	var options []*option
	for _, o := range in.Objects("singleSelectOptions") {
		if o.Has("id") && old.option(o.String("id")) == nil {
			return nil, unprocessable("The single select option Id does not belong to the field")
		}
		options = append(options, &option{cmp.Or(o.String("id"), c.newOptionID()), o.String("name"), o.String("color"), o.String("description")})
	}
	if len(options) == 0 || len(options) > maxOptions {
		return nil, unprocessable("A single select field takes from 1 to %d options", maxOptions)
	}
	return options, nil
}

var reservedFields = []string{"assignees", "labels", "linked pull requests", "milestone", "repository", "reviewers", "type", "parent issue"}

func (p *project) checkFieldName(name string, renamed *field) error {
	if other := p.field(name); other != nil && other != renamed {
		return unprocessable("Name has already been taken")
	}
	if name == "" || slices.Contains(reservedFields, strings.ToLower(name)) {
		return unprocessable("Name cannot have a reserved value")
	}
	return nil
}

func (c *call) createField(p *project, in graph.Args) (any, error) {
	var options []*option
	var err error
	if in.String("dataType") == singleSelect {
		options, err = c.options(in, &field{})
	}
	if len(p.fields) >= maxFields {
		err = unprocessable("A project can have at most %d fields", maxFields)
	}
	if err := cmp.Or(p.checkFieldName(in.String("name"), nil), err); err != nil {
		return nil, err
	}
	return object{"projectV2Field": c.lazy(c.addField(p, in.String("name"), in.String("dataType"), options))}, nil
}

// updateField replaces the options. Items lose the values whose option is not sent again with its id.
func (c *call) updateField(f *field, in graph.Args) (any, error) {
	name, options := cmp.Or(in.String("name"), f.name), f.options
	var err error
	if f.dataType == singleSelect && in.Has("singleSelectOptions") {
		options, err = c.options(in, f)
	}
	if err := cmp.Or(f.project.checkFieldName(name, f), err); err != nil {
		return nil, err
	}
	f.name, f.options = name, options
	for _, it := range f.project.items {
		if f.dataType == singleSelect && f.option(it.text(f)) == nil {
			delete(it.values, f)
		}
	}
	return object{"projectV2Field": c.lazy(f)}, nil
}

func (c *call) deleteField(f *field, _ graph.Args) (any, error) {
	p := f.project
	if f.dataType == "TITLE" || f == p.status() {
		return nil, unprocessable("Only custom fields can be deleted.")
	}
	p.fields = without(p.fields, f)
	for _, v := range p.views {
		v.visible, v.rows, v.columns = without(v.visible, f), without(v.rows, f), without(v.columns, f)
	}
	delete(c.nodes, f.nodeID)
	return object{"projectV2Field": c.lazy(f)}, nil
}

func layout(in graph.Args) string {
	return strings.ToLower(strings.TrimSuffix(in.String("layout"), "_LAYOUT"))
}

// createPlainView cannot choose a board's columns; only REST can.
func (c *call) createPlainView(p *project, in graph.Args) (any, error) {
	v := c.addView(view{project: p, name: in.String("name"), layout: layout(in), creator: c.who.account})
	return object{"projectV2View": c.lazy(v)}, nil
}

func (c *call) updateView(v *view, in graph.Args) (any, error) {
	graph.Assign(in, map[string]*string{"name": &v.name, "filter": &v.filter})
	v.layout = cmp.Or(layout(in), v.layout)
	return object{"projectV2View": c.lazy(v)}, nil
}

func (c *call) deleteAutomation(a *automation, _ graph.Args) (any, error) {
	a.project.workflows = without(a.project.workflows, a)
	delete(c.nodes, a.nodeID)
	return object{"deletedWorkflowId": a.nodeID}, nil
}

func (c *call) addItemByID(p *project, in graph.Args) (any, error) {
	content, err := lookup[*issue](c, in.String("contentId"))
	if err != nil {
		return nil, err
	}
	return object{"item": c.lazy(c.addItem(p, content, c.who.account))}, nil
}

var valueInputs = map[string]string{singleSelect: "singleSelectOptionId", "TEXT": "text", "NUMBER": "number", "DATE": "date"}

// setItemValue clears the field when there is no value.
func (c *call) setItemValue(it *item, in graph.Args) (any, error) {
	f, err := lookup[*field](c, in.String("fieldId"))
	if err != nil {
		return nil, err
	}
	value := in.Object("value")
	if given := where(slices.Collect(maps.Keys(value)), value.Has); in.Has("value") && !slices.Equal(given, []string{valueInputs[f.dataType]}) {
		return nil, unprocessable("Did not receive exactly one value, of the field's type %s", strings.ToLower(f.dataType))
	}
	text := value.String(valueInputs[f.dataType])
	if f.dataType == "DATE" {
		text, _, _ = strings.Cut(text, "T")
	}
	if err := it.checkValue(f, text); err != nil {
		return nil, err
	}
	c.setValue(it, f, c.who.account, text)
	return object{"projectV2Item": c.lazy(it)}, nil
}

func (c *call) archiving(archive bool) func(*item, graph.Args) (any, error) {
	return func(it *item, _ graph.Args) (any, error) {
		c.archiveItem(it, c.who.account, archive)
		return object{"item": c.lazy(it)}, nil
	}
}

func (c *call) deleteItemByID(it *item, _ graph.Args) (any, error) {
	c.deleteItem(it, c.who.account)
	return object{"deletedItemId": it.nodeID}, nil
}
