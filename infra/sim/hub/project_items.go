package hub

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

func (h *Hub) itemsOf(i *issue) []*item {
	return where(i.items, func(it *item) bool { return !it.project.deleted })
}

// addItem is idempotent, and leaves an archived item archived.
func (h *Hub) addItem(p *project, content *issue, by *account) *item {
	if it := first(content.items, func(it *item) bool { return it.project == p }); it != nil {
		return it
	}
	it := &item{entity: h.newEntity("PVTI"), project: p, content: content, creator: by, updated: h.now(), values: map[*field]*fieldValue{}}
	p.items, content.items, h.nodes[it.nodeID] = append(p.items, it), append(content.items, it), it
	h.emitItem(it, by, "created", nil)
	h.automate(it, onAdded)
	return it
}

func (h *Hub) deleteItem(it *item, by *account) {
	it.project.items, it.content.items = without(it.project.items, it), without(it.content.items, it)
	delete(h.nodes, it.nodeID)
	h.emitItem(it, by, "deleted", nil)
}

func (h *Hub) archiveItem(it *item, by *account, archive bool) {
	before, action := it.archived, "restored"
	if before.IsZero() != archive {
		return
	}
	if it.archived, it.updated = (time.Time{}), h.now(); archive {
		it.archived, action = h.now(), "archived"
	}
	h.emitItem(it, by, action, object{"changes": object{"archived_at": object{"from": orNull(before), "to": orNull(it.archived)}}})
}

// checkValue says why a field of the item cannot take text. The empty text clears it.
func (it *item) checkValue(f *field, text string) error {
	var err error
	switch {
	case f == nil || f.project != it.project:
		return unprocessable("The field does not exist in the project")
	case f.dataType == "TITLE":
		return unprocessable("The field of type title is currently not supported.")
	case !it.archived.IsZero():
		return unprocessable("The item is archived and cannot be updated")
	case text == "":
	case f.dataType == singleSelect && f.option(text) == nil:
		return unprocessable("The single select option Id does not belong to the field")
	case f.dataType == "DATE":
		_, err = time.Parse(time.DateOnly, text)
	case f.dataType == "NUMBER":
		err = json.Unmarshal([]byte(text), new(float64))
	case len(text) > maxFieldText:
		return unprocessable("Column value must be a valid value for text column")
	}
	if err != nil {
		return unprocessable("Column value must be a valid value for %s column", strings.ToLower(f.dataType))
	}
	return nil
}

const maxFieldText = 1024

func (it *item) text(f *field) string {
	if v := it.values[f]; v != nil {
		return v.text
	}
	return ""
}

func (h *Hub) setValue(it *item, f *field, by *account, text string) {
	before, v := it.text(f), it.values[f]
	if before == text {
		return
	}
	if v == nil {
		v = &fieldValue{entity: h.newEntity("PVTFV")}
	}
	v.setter, v.updated, v.text, it.updated, it.values[f] = by, h.now(), text, h.now(), v
	if text == "" {
		delete(it.values, f)
	}
	h.emitItem(it, by, "edited", object{"changes": object{"field_value": object{
		"field_node_id": f.nodeID, "field_name": f.name, "field_type": strings.ToLower(f.dataType),
		"project_number": it.project.number, "from": f.valueJSON(before), "to": f.valueJSON(text),
	}}})
	if o := f.option(text); f == it.project.status() && o != nil && o.name == "Done" && it.project.runs(autoClose) && it.content.pull == nil {
		h.setState(it.content, h.automationBot(), false, "completed")
	}
}

func (f *field) valueJSON(text string) any {
	if o := f.option(text); o != nil {
		return o.json()
	}
	if n, err := strconv.Atoi(text); f.dataType == "NUMBER" && err == nil {
		return n
	}
	return orNull(text)
}

func (o *option) json() object {
	return object{"id": o.id, "name": o.name, "color": o.color, "description": o.description}
}

func (h *Hub) automationBot() *account {
	return h.ensureAccount("github-project-automation[bot]", kindBot)
}

func (h *Hub) automate(it *item, workflow string) {
	status := it.project.status()
	o := first(status.options, func(o *option) bool { return o.name == automatedStatus[workflow] })
	if o != nil && it.project.runs(workflow) && it.archived.IsZero() {
		h.setValue(it, status, h.automationBot(), o.id)
	}
}

func (h *Hub) automateAll(i *issue, workflow string) {
	for _, it := range h.itemsOf(i) {
		h.automate(it, workflow)
	}
}

func (i *issue) typename() string {
	if i.pull != nil {
		return "PullRequest"
	}
	return "Issue"
}

func (h *Hub) itemJSON(it *item) object {
	return object{
		"id": it.id, "node_id": it.nodeID, "content_type": it.content.typename(), "creator": h.accountJSON(it.creator),
		"created_at": it.created, "updated_at": it.updated, "archived_at": orNull(it.archived),
	}
}

// emitItem names neither the repository nor the issue's number.
func (h *Hub) emitItem(it *item, by *account, action string, fields object) {
	if in := h.installationOn(it.project.owner); h.listens(in, "projects_v2_item") {
		subject := with(h.itemJSON(it), object{"project_node_id": it.project.nodeID, "content_node_id": it.content.nodeID})
		h.send(in, 0, "projects_v2_item", action, with(with(h.envelope(in, by), fields), object{"projects_v2_item": subject}))
	}
}
