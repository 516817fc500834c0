package project

import (
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

func TestDiff(t *testing.T) {
	now := time.Date(2030, 1, 9, 0, 0, 0, 0, time.UTC)
	layout := Layout{RoleLane: {Options: map[string]string{"Ready": "r", "Done": "d"}}, RoleBlocked: {}}
	live := Item{Card: board.Card{Lane: board.Ready}, ID: "item"}
	recent := Item{Card: board.Card{Lane: board.Done}, ID: "item", FinishedAt: now.Add(-archiveAfter + time.Second)}
	old, retired, unseen := recent, recent, recent
	old.FinishedAt = now.Add(-archiveAfter)
	retired.FinishedAt, retired.Retired = old.FinishedAt, true
	unseen.ID = ""
	in := func(lane string, archived bool) Entry {
		return Entry{Issue: "issue", Item: "item", Archived: archived, Values: Values{RoleLane: lane}}
	}
	outside, nothing := Entry{Issue: "issue"}, Change{Item: "item", Set: Values{}}

	for name, c := range map[string]struct {
		item  Item
		entry Entry
		want  Change
	}{
		"in step":                    {live, in("r", false), nothing},
		"dragged":                    {live, in("d", false), Change{Item: "item", Set: Values{RoleLane: "r"}}},
		"no longer blocked":          {live, Entry{Issue: "issue", Item: "item", Values: Values{RoleLane: "r", RoleBlocked: "CI"}}, Change{Item: "item", Set: Values{RoleBlocked: ""}}},
		"live and archived":          {live, in("r", true), Change{Item: "item", Restore: true, Set: Values{}}},
		"live and deleted":           {live, outside, Change{Add: true}},
		"issue gone":                 {live, Entry{}, Change{}},
		"done lately":                {recent, in("d", false), nothing},
		"done and tidied away":       {recent, in("r", true), Change{}},
		"done and deleted":           {recent, outside, Change{}},
		"done before it was added":   {unseen, outside, Change{Add: true}},
		"done for a week":            {old, in("r", false), Change{Item: "item", Archive: true, Set: Values{RoleLane: "d"}}},
		"restored after its archive": {retired, in("d", false), nothing},
	} {
		if got := c.item.Diff(c.entry, layout, now); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestLongReasonFitsItsField(t *testing.T) {
	card := board.Card{Status: board.Status{Block: &rule.Block{Reason: strings.Repeat("é\r\n", 2000)}}}
	if text := Show(card)[RoleBlocked]; len(text) > maxText || !utf8.ValidString(text) || !strings.HasPrefix(text, "é é") {
		t.Errorf("the field gets %q", text)
	}
}

func TestRenamedFieldsAndOptionsAreKept(t *testing.T) {
	var found Project
	for _, role := range Roles() {
		field := role.blank()
		field.ID, field.Options = forge.NodeID(role), nil
		for _, option := range options[role] {
			field.Options = append(field.Options, Option{ID: "id of " + option.Name, Name: option.Name})
		}
		found.Fields = append(found.Fields, field)
	}
	known, _, _ := found.Fit(nil)
	found.Fields[0].Name, found.Fields[0].Options[1].Name = "Stage", "Go!"
	layout, mend, err := found.Fit(known)
	if lane := layout[RoleLane]; err != nil || mend != nil || lane.Name != "Stage" || lane.Options["Ready"] != "id of Ready" {
		t.Errorf("the layout is %+v, with %+v to mend (%v)", layout, mend, err)
	}
}
