package hub

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// projectsField lists the projects of an owner that pass a test. To an App,
// a personal account seems to have none.
func (c *call) projectsField(owner *account, keep func(*project) bool) graph.Resolver {
	return func(a graph.Args) (any, error) {
		if err := c.mayUse(owner, "read"); err != nil && owner.kind == kindOrg {
			return nil, err
		}
		return graphs(c, where(c.projectsOf(owner), func(p *project) bool {
			return keep(p) && !c.hides(p) && strings.Contains(strings.ToLower(p.title), strings.ToLower(a.String("query")))
		})), nil
	}
}

func (c *call) ownerGraph(owner *account) object {
	return object{
		"projectsV2": c.projectsField(owner, func(*project) bool { return true }),
		"projectV2": func(a graph.Args) (any, error) {
			if p := c.projectNumbered(owner, a.Int("number")); p != nil && !c.hides(p) {
				return p.graph(c)
			}
			return nil, unresolved("a ProjectV2 with the number %d", a.Int("number"))
		},
	}
}

func (c *call) hides(p *project) bool { return p.closedToApp && c.who.isApp() }

func (c *call) itemsField(i *issue) graph.Resolver {
	return func(a graph.Args) (any, error) {
		items := where(c.itemsOf(i), func(it *item) bool { return it.archived.IsZero() || a.Bool("includeArchived") })
		if err := c.mayUse(i.repo.owner, "read"); err != nil && len(items) > 0 {
			return nil, err
		}
		hidden := where(items, func(it *item) bool { return c.hides(it.project) })
		shown := where(items, func(it *item) bool { return !c.hides(it.project) })
		return append(each(hidden, func(*item) object { return graph.Failed(errIntegration) }), graphs(c, shown)...), nil
	}
}

// partGraph is what a project and all of its parts have.
func (c *call) partGraph(typename string, e entity, p *project) object {
	return object{
		"__typename": typename, "id": e.nodeID, "databaseId": e.id, "fullDatabaseId": e.fullID(),
		"createdAt": e.created, "project": c.lazy(p),
	}
}

func (p *project) graph(c *call) (object, error) {
	return with(c.partGraph("ProjectV2", p.entity, p), object{
		"number": p.number, "title": p.title, "shortDescription": orNull(p.description), "readme": orNull(p.readme),
		"public": p.public, "closed": p.closed, "url": c.projectPage(p), "creator": c.actor(p.creator),
		"viewerCanUpdate": func() any { return c.mayUse(p.owner, "write") == nil },
		"repositories":    func() any { return graphs(c, p.repos) },
		"fields":          func() any { return graphs(c, p.fields) },
		"views":           func() any { return graphs(c, p.views) },
		"workflows":       func() any { return graphs(c, p.workflows) },
		"items": func(a graph.Args) (any, error) {
			return graphs(c, where(p.items, func(it *item) bool {
				return a.Admits("archivedStates", map[bool]string{true: "NOT_ARCHIVED", false: "ARCHIVED"}[it.archived.IsZero()])
			})), nil
		},
		"field": func(a graph.Args) (any, error) {
			if f := p.field(a.String("name")); f != nil {
				return f.graph(c)
			}
			return nil, unresolved("a Unions::ProjectV2FieldConfiguration with the name %s", a.String("name"))
		},
	}), c.mayRead(p)
}

func (f *field) graph(c *call) (object, error) {
	typename := "ProjectV2Field"
	if f.dataType == singleSelect {
		typename = "ProjectV2SingleSelectField"
	}
	return with(c.partGraph(typename, f.entity, f.project), object{
		"name": f.name, "dataType": f.dataType, "options": each(f.options, (*option).json),
	}), c.mayRead(f.project)
}

func (v *view) graph(c *call) (object, error) {
	return with(c.partGraph("ProjectV2View", v.entity, v.project), object{
		"number": v.number, "name": v.name, "layout": enum(v.layout + "_layout"), "filter": orNull(v.filter),
		"fields": graphs(c, v.visible), "groupByFields": graphs(c, v.rows), "verticalGroupByFields": graphs(c, v.columns),
	}), c.mayRead(v.project)
}

func (a *automation) graph(c *call) (object, error) {
	return with(c.partGraph("ProjectV2Workflow", a.entity, a.project), object{
		"name": a.name, "number": slices.Index(a.project.workflows, a) + 1, "enabled": true,
	}), c.mayRead(a.project)
}

func (it *item) graph(c *call) (object, error) {
	p := it.project
	out := with(c.partGraph("ProjectV2Item", it.entity, p), object{
		"isArchived": !it.archived.IsZero(), "updatedAt": it.updated, "creator": c.actor(it.creator), "type": "REDACTED", "content": nil,
		"fieldValueByName": func(a graph.Args) (any, error) { return c.valueGraph(it, p.field(a.String("name"))), nil },
		"fieldValues": func() any {
			set := where(p.fields, func(f *field) bool { return it.values[f] != nil })
			return each(set, func(f *field) object { return c.valueGraph(it, f) })
		},
	})
	if c.readable(it.content) == nil {
		out["type"], out["content"] = map[bool]string{true: "ISSUE", false: "PULL_REQUEST"}[it.content.pull == nil], c.lazy(it.content)
	}
	return out, c.mayRead(p)
}

var valueTypes = map[string]string{singleSelect: "SingleSelect", "TEXT": "Text", "NUMBER": "Number", "DATE": "Date"}

func (c *call) valueGraph(it *item, f *field) object {
	v := it.values[f]
	if v == nil {
		return nil
	}
	out := with(c.partGraph("ProjectV2ItemField"+valueTypes[f.dataType]+"Value", v.entity, it.project), object{
		"creator": c.actor(v.setter), "updatedAt": v.updated, "field": c.lazy(f),
		"text": v.text, "date": v.text, "number": json.Number(v.text),
	})
	if o := f.option(v.text); o != nil {
		with(out, object{"optionId": o.id, "name": o.name, "color": o.color})
	}
	return out
}
