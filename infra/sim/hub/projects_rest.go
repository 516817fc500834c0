package hub

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// inProject admits a call to the project that its path names.
func inProject(level string) guard {
	return func(c *call) error {
		if c.project = c.projectNumbered(c.account(c.params["org"]), int(c.number("project_number"))); c.project == nil {
			return errNotFound
		}
		return c.mayUse(c.project.owner, level)
	}
}

func (c *call) projectAPI() string {
	return fmt.Sprintf("%s/orgs/%s/projectsV2/%d", c.APIURL(), c.project.owner.login, c.project.number)
}

func (p *project) fieldByID(id int64) *field {
	return first(p.fields, func(f *field) bool { return f.id == id })
}

func fieldIDs(fields []*field) []int64 { return each(fields, func(f *field) int64 { return f.id }) }

func (c *call) listFields() (any, error) {
	formatted := func(text string) object { return object{"raw": text, "html": html.EscapeString(text)} }
	return each(page(c, c.project.fields), func(f *field) object {
		out := object{
			"id": f.id, "node_id": f.nodeID, "name": f.name, "data_type": strings.ToLower(f.dataType),
			"project_url": c.projectAPI(), "created_at": f.created, "updated_at": f.created,
		}
		if f.dataType == singleSelect {
			out["options"] = each(f.options, func(o *option) object {
				return with(o.json(), object{"name": formatted(o.name), "description": formatted(o.description)})
			})
		}
		return out
	}), nil
}

type viewRequest struct {
	Name    string  `json:"name"`
	Layout  string  `json:"layout"`
	Filter  string  `json:"filter"`
	Visible []int64 `json:"visible_fields"`
	Rows    []int64 `json:"group_by"`
	Columns []int64 `json:"vertical_group_by"`
}

func (c *call) createView(in viewRequest) (any, error) {
	p := c.project
	asked := view{
		project: p, name: in.Name, layout: in.Layout, filter: in.Filter, creator: c.who.account,
		visible: each(in.Visible, p.fieldByID), rows: each(in.Rows, p.fieldByID), columns: each(in.Columns, p.fieldByID),
	}
	switch {
	case in.Name == "":
		return nil, notSupplied("name")
	case !slices.Contains([]string{"table", "board", "roadmap"}, in.Layout):
		return nil, invalid("ProjectView", "layout", "invalid")
	case slices.Contains(slices.Concat(asked.visible, asked.rows, asked.columns), nil):
		return nil, invalidBecause("ProjectView", "A field does not exist in the project")
	case len(asked.columns) > 1, len(asked.columns) == 1 && (in.Layout != "board" || asked.columns[0].dataType != singleSelect):
		return nil, invalid("ProjectView", "vertical_group_by", "invalid")
	}
	v := c.addView(asked)
	return object{
		"id": v.id, "node_id": v.nodeID, "number": v.number, "name": v.name, "layout": v.layout, "filter": orNull(v.filter),
		"project_url": c.projectAPI(), "html_url": fmt.Sprintf("%s/views/%d", c.projectPage(p), v.number),
		"creator": c.accountJSON(v.creator), "created_at": v.created, "updated_at": v.created, "sort_by": []object{},
		"visible_fields": fieldIDs(v.visible), "group_by": fieldIDs(v.rows), "vertical_group_by": fieldIDs(v.columns),
	}, nil
}

type itemUpdate struct {
	Fields []struct {
		ID    int64 `json:"id"`
		Value any   `json:"value"` // a string, a number or null
	} `json:"fields"`
}

func (c *call) namedItem() *item {
	return first(c.project.items, func(it *item) bool { return it.id == c.number("item_id") })
}

// updateItem sets all of the fields or none.
func (c *call) updateItem(in itemUpdate) (any, error) {
	it := c.namedItem()
	if it == nil {
		return nil, errNotFound
	}
	texts := make([]string, len(in.Fields))
	for n, change := range in.Fields {
		if change.Value != nil {
			texts[n] = fmt.Sprint(change.Value)
		}
		if err := it.checkValue(c.project.fieldByID(change.ID), texts[n]); err != nil {
			return nil, err
		}
	}
	for n, change := range in.Fields {
		c.setValue(it, c.project.fieldByID(change.ID), c.who.account, texts[n])
	}
	return with(c.itemJSON(it), object{"project_url": c.projectAPI()}), nil
}

func (c *call) removeItem() (any, error) {
	it := c.namedItem()
	if it == nil {
		return nil, errNotFound
	}
	c.deleteItem(it, c.who.account)
	return nil, nil
}

func projectRoutes() []*route {
	const at = " /orgs/{org}/projectsV2/{project_number}"
	return []*route{
		on("GET"+at+"/fields", ok, inProject("read"), (*call).listFields),
		on("POST"+at+"/views", created, inProject("write"), withBody((*call).createView)),
		on("PATCH"+at+"/items/{item_id}", ok, inProject("write"), withBody((*call).updateItem)),
		on("DELETE"+at+"/items/{item_id}", noContent, inProject("write"), (*call).removeItem),
	}
}
