package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// Role is what one of Drover's fields shows.
type Role string

// The roles.
const (
	// RoleLane is the card's lane, which gives the board its columns.
	RoleLane Role = "lane"
	// RoleBlocked is why the card is blocked. It is empty if it is not.
	RoleBlocked Role = "blocked"
	// RoleNext is what the card waits for, as its status comment says.
	RoleNext Role = "next action"
	// RolePriority is P0 to P4, from the card's priority label.
	RolePriority Role = "priority"
	// RoleCoder is the coder that worked on the card last.
	RoleCoder Role = "coder"
)

// Roles lists them in the order in which a view shows them.
func Roles() []Role { return []Role{RoleLane, RoleBlocked, RoleNext, RolePriority, RoleCoder} }

// Field is a field of a Project.
type Field struct {
	// ID is empty for one that is yet to be created.
	ID         forge.NodeID
	DatabaseID int64
	Name       string
	Type       FieldType
	Options    []Option
}

// FieldType is spelled as GitHub does.
type FieldType string

// The types that Drover uses.
const (
	Text         FieldType = "TEXT"
	SingleSelect FieldType = "SINGLE_SELECT"
)

// Option is a value of a single-select field. Its ID is empty until it is created.
type Option struct{ ID, Name, Color, Description string }

var options = map[Role][]Option{
	RoleLane: {
		{Name: board.Backlog.Title(), Color: "GRAY", Description: "Drag a card here to withdraw it"},
		{Name: board.Ready.Title(), Color: "BLUE", Description: "Drag a card here to approve it"},
		{Name: board.InProgress.Title(), Color: "YELLOW", Description: "A coder is building it"},
		{Name: board.InReview.Title(), Color: "ORANGE", Description: "Its pull request is open"},
		{Name: board.Done.Title(), Color: "PURPLE", Description: "Archived after 7 days"},
		{Name: board.Cancelled.Title(), Color: "GRAY", Description: "Archived after 7 days"},
	},
	RolePriority: {
		{Name: "P0", Color: "RED", Description: "Built first"}, {Name: "P1", Color: "ORANGE"}, {Name: "P2", Color: "YELLOW"},
		{Name: "P3", Color: "GREEN"}, {Name: "P4", Color: "GRAY", Description: "Built last"},
	},
}

// FieldName keeps Drover's field apart from a team's own Status or Priority,
// whose values it would otherwise overwrite.
func (r Role) FieldName() string { return Title + " " + string(r) }

func (r Role) blank() Field {
	field := Field{Name: r.FieldName(), Type: Text, Options: options[r]}
	if field.Options != nil {
		field.Type = SingleSelect
	}
	return field
}

// Layout says where a Project keeps each of Drover's values.
type Layout map[Role]Slot

// Slot is the field of one role.
type Slot struct {
	ID         forge.NodeID `json:"id"`
	DatabaseID int64        `json:"database_id"`
	Name       string       `json:"name"`
	// Options gives each option's id by Drover's name for it. A text field has none.
	Options map[string]string `json:"options,omitempty"`
}

// Fit finds Drover's fields and options by the ids that it knows, so that people
// may rename them, and else by name. The layout is complete when there is nothing
// to mend. A field to mend keeps every option that it has.
func (p Project) Fit(known Layout) (layout Layout, mend []Field, err error) {
	layout = Layout{}
	for _, role := range Roles() {
		blank := role.blank()
		field, found := pick(p.Fields, string(known[role].ID), blank.Name, func(f Field) (string, string) { return string(f.ID), f.Name })
		if !found {
			mend = append(mend, blank)
			continue
		}
		if field.Type != blank.Type {
			return nil, nil, fmt.Errorf("its field %q is of type %s, where Drover needs %s", field.Name, field.Type, blank.Type)
		}
		slot := Slot{ID: field.ID, DatabaseID: field.DatabaseID, Name: field.Name}
		if field.Type == SingleSelect {
			slot.Options = map[string]string{}
		}
		var missing []Option
		for _, wanted := range blank.Options {
			if option, found := pick(field.Options, known[role].Options[wanted.Name], wanted.Name, func(o Option) (string, string) { return o.ID, o.Name }); found {
				slot.Options[wanted.Name] = option.ID
			} else {
				missing = append(missing, wanted)
			}
		}
		if layout[role] = slot; missing != nil {
			field.Options = slices.Concat(field.Options, missing)
			mend = append(mend, field)
		}
	}
	return layout, mend, nil
}

func pick[T any](among []T, id, name string, identify func(T) (id, name string)) (picked T, found bool) {
	for _, candidate := range among {
		switch itsID, itsName := identify(candidate); {
		case itsID == id:
			return candidate, true
		case !found && strings.EqualFold(itsName, name):
			picked, found = candidate, true
		}
	}
	return picked, found
}
