package hub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

type label struct {
	entity
	repo                     *repo
	name, color, description string
}

// labelNames reads a list in any form that GitHub takes: names or {"name": …}
// objects, bare or under "labels".
type labelNames []string

func (l *labelNames) UnmarshalJSON(data []byte) error {
	var wrapper struct{ Labels *labelNames }
	if json.Unmarshal(data, &wrapper) == nil {
		assign(l, wrapper.Labels)
		return nil
	}
	var objects []struct{ Name string }
	if json.Unmarshal(data, &objects) == nil {
		*l = each(objects, func(o struct{ Name string }) string { return o.Name })
		return nil
	}
	return json.Unmarshal(data, (*[]string)(l))
}

func checkLabelNames(names []string) error {
	if len(names) > 100 {
		return invalidBecause("Issue", "Issues cannot have more than 100 labels")
	}
	for _, name := range names {
		if strings.TrimSpace(name) == "" || checkLength("Label", "name", name, 50) != nil {
			return invalid("Label", "name", "invalid")
		}
	}
	return nil
}

func (r *repo) label(name string) *label {
	return first(r.labels, func(l *label) bool { return strings.EqualFold(l.name, name) })
}

func (i *issue) hasLabel(name string) bool { return slices.Contains(i.labels, i.repo.label(name)) }

const defaultColor = "ededed"

func (h *Hub) addLabel(by *account, l label) *label {
	l.entity = h.newEntity("LA")
	l.repo.labels = append(l.repo.labels, &l)
	h.emitLabel(&l, by, "created", nil)
	return &l
}

// ensureLabels creates the labels that r lacks, as using one does on GitHub.
func (h *Hub) ensureLabels(r *repo, by *account, names []string) []*label {
	var labels []*label
	for _, name := range names {
		l := r.label(name)
		if l == nil {
			l = h.addLabel(by, label{repo: r, name: name, color: defaultColor})
		}
		if !slices.Contains(labels, l) {
			labels = append(labels, l)
		}
	}
	return labels
}

// relabel leaves i with exactly these labels. One that stays makes no event.
func (h *Hub) relabel(i *issue, by *account, labels []*label) {
	for _, l := range i.labels {
		if !slices.Contains(labels, l) {
			i.labels = without(i.labels, l)
			h.recordLabel(i, by, "unlabeled", l)
		}
	}
	for _, l := range labels {
		if !slices.Contains(i.labels, l) {
			i.labels = append(i.labels, l)
			h.recordLabel(i, by, "labeled", l)
		}
	}
}

func (h *Hub) recordLabel(i *issue, by *account, action string, l *label) {
	h.record(i, by, event{kind: action, label: l})
	h.emitIssue(i, by, action, object{"label": h.labelJSON(l)})
}

func (h *Hub) emitLabel(l *label, by *account, action string, fields object) {
	h.emit(l.repo, by, "label", action, func() object { return with(object{"label": h.labelJSON(l)}, fields) })
}

func (h *Hub) labelJSON(l *label) object {
	return object{
		"id": l.id, "node_id": l.nodeID, "name": l.name, "color": l.color, "description": l.description, "default": false,
		"url": h.repoAPI(l.repo) + "/labels/" + url.PathEscape(l.name), "archived_at": nil, "archived_by": nil,
	}
}

func (c *call) listIssueLabels() (any, error) { return each(page(c, c.issue.labels), c.labelJSON), nil }

func (c *call) addIssueLabels(names labelNames) (any, error) {
	if len(names) == 0 {
		return nil, notSupplied("labels")
	}
	return c.setIssueLabels(append(each(c.issue.labels, func(l *label) string { return l.name }), names...))
}

func (c *call) setIssueLabels(names labelNames) (any, error) {
	if err := checkLabelNames(names); err != nil {
		return nil, err
	}
	c.relabel(c.issue, c.who.account, c.ensureLabels(c.repo, c.who.account, names))
	return each(c.issue.labels, c.labelJSON), nil
}

func (c *call) clearIssueLabels() (any, error) {
	c.relabel(c.issue, c.who.account, nil)
	return nil, nil
}

func (c *call) removeIssueLabel() (any, error) {
	if !c.issue.hasLabel(c.params["name"]) {
		return nil, refuse(http.StatusNotFound, "Label does not exist")
	}
	c.relabel(c.issue, c.who.account, without(c.issue.labels, c.repo.label(c.params["name"])))
	return each(c.issue.labels, c.labelJSON), nil
}

func (c *call) listLabels() (any, error) { return each(page(c, c.repo.labels), c.labelJSON), nil }

func (c *call) getLabel() (any, error) {
	l := c.repo.label(c.params["name"])
	if l == nil {
		return nil, errNotFound
	}
	return c.labelJSON(l), nil
}

type labelRequest struct {
	Name        string  `json:"name"`
	NewName     string  `json:"new_name"`
	Color       string  `json:"color"`
	Description *string `json:"description"`
}

var hexColor = regexp.MustCompile(`^[0-9a-fA-F]{6}$`)

// applied returns l as the request would leave it.
func (in labelRequest) applied(l label) (label, error) {
	l.name, l.color = cmp.Or(in.NewName, in.Name, l.name), cmp.Or(in.Color, l.color)
	assign(&l.description, in.Description)
	if other := l.repo.label(l.name); other != nil && other.id != l.id {
		return l, invalid("Label", "name", "already_exists")
	}
	if !hexColor.MatchString(l.color) {
		return l, invalid("Label", "color", "invalid")
	}
	return l, cmp.Or(checkLabelNames([]string{l.name}), checkLength("Label", "description", l.description, 100))
}

func (c *call) createLabel(in labelRequest) (any, error) {
	l, err := in.applied(label{repo: c.repo, color: defaultColor})
	if err != nil {
		return nil, err
	}
	return c.labelJSON(c.addLabel(c.who.account, l)), nil
}

func (c *call) updateLabel(in labelRequest) (any, error) {
	l := c.repo.label(c.params["name"])
	if l == nil {
		return nil, errNotFound
	}
	changed, err := in.applied(*l)
	if err != nil {
		return nil, err
	}
	changes := object{}
	if changed.name != l.name {
		changes["name"] = object{"from": l.name}
	}
	*l = changed
	c.emitLabel(l, c.who.account, "edited", object{"changes": changes})
	return c.labelJSON(l), nil
}

func (c *call) deleteLabel() (any, error) {
	l := c.repo.label(c.params["name"])
	if l == nil {
		return nil, errNotFound
	}
	for _, i := range c.repo.liveIssues() {
		c.relabel(i, c.who.account, without(i.labels, l))
	}
	c.repo.labels = without(c.repo.labels, l)
	c.emitLabel(l, c.who.account, "deleted", nil)
	return nil, nil
}
