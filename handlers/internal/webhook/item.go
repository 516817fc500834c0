package webhook

import (
	"encoding/json"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// itemEvent holds the fields of a delivery about an item of a Project.
type itemEvent struct {
	Item struct {
		ID        forge.NodeID `json:"node_id"`
		UpdatedAt time.Time    `json:"updated_at"`
	} `json:"projects_v2_item"`
	Changes struct {
		Value struct {
			Field forge.NodeID `json:"field_node_id"`
			To    json.RawMessage
		} `json:"field_value"`
	}
}

func (d *delivery) aboutItem() due.Hint {
	var option struct{ ID string }
	// Only a single select's value is an object, and older servers send none.
	_ = json.Unmarshal(d.Changes.Value.To, &option)
	return due.Hint{About: due.AboutItem, Edit: due.ItemEdit{
		Item: d.Item.ID, Field: d.Changes.Value.Field, Option: option.ID, By: d.Sender.Login, At: d.Item.UpdatedAt,
	}}
}
