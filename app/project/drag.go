package project

import (
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
)

var drags = map[board.Lane]board.Verb{board.Ready: board.VerbReady, board.Backlog: board.VerbBacklog}

// Concerns reports whether an edit may have changed what Drover shows. Edits of
// other fields, the built-in workflows' among them, cost nothing.
func (l Layout) Concerns(edit due.ItemEdit) bool {
	for _, slot := range l {
		if slot.ID == edit.Field {
			return true
		}
	}
	return edit.Field == ""
}

// Request is what a drag asks for, if anything. The card's pass sees to trust.
// An event that does not say where the item went asks for nothing: its present
// lane may be someone else's doing.
func (l Layout) Request(edit due.ItemEdit) (board.Request, bool) {
	if edit.Field != l[RoleLane].ID || edit.Option == "" || edit.By == "" || edit.At.IsZero() {
		return board.Request{}, false
	}
	for lane, verb := range drags {
		if l[RoleLane].Options[lane.Title()] == edit.Option {
			key := board.RequestKey(fmt.Sprintf("drag-%d-%s-%s", edit.At.Unix(), verb, edit.By))
			return board.Request{Key: key, Verb: verb, By: edit.By, At: edit.At}, true
		}
	}
	return board.Request{}, false
}
