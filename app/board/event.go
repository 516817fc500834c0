package board

import (
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// Event is one entry of a card's history.
type Event struct {
	Type   EventType   `json:"type"`
	At     time.Time   `json:"at"`
	By     forge.Login `json:"by,omitempty"`
	Detail string      `json:"detail,omitempty"`
}

// EventType says what happened.
type EventType string

// The types of event.
const (
	EventCreated   EventType = "created"
	EventApproved  EventType = "approved"
	EventWithdrawn EventType = "withdrawn"
	EventQueued    EventType = "job-queued"
	EventStopped   EventType = "job-stopped"
	EventFailed    EventType = "job-failed"
	EventBuilt     EventType = "built"
	EventFixed     EventType = "fixed"
	EventRestacked EventType = "restacked"
	EventReviewed  EventType = "reviewed"
	EventProved    EventType = "proved"
	EventVerified  EventType = "verified"
	EventDelivered EventType = "delivered"
	EventPlanned   EventType = "planned"
	EventAdopted   EventType = "adopted"
	EventCommand   EventType = "command"
	EventAsked     EventType = "asked"
	EventAnswered  EventType = "answered"
	EventRescued   EventType = "rescued"
	EventMoved     EventType = "moved"
	EventBlocked   EventType = "blocked"
	EventUnblocked EventType = "unblocked"
	// EventSaid has the text of a command from the console or the API.
	EventSaid EventType = "said"
	// EventRefused is a command that came too late, or was about a text that has changed.
	EventRefused EventType = "command-refused"
	// EventAskAnswered and EventAskFailed are the ends of a person's question.
	EventAskAnswered EventType = "ask-answered"
	EventAskFailed   EventType = "ask-failed"
	// EventWaiting and EventReleased are the start and the end of a wait for other cards.
	EventWaiting  EventType = "held"
	EventReleased EventType = "released"
)

// The types of event that record what a caller of the API did.
const (
	EventDispatched    EventType = "dispatched"
	EventLinked        EventType = "linked"
	EventUnlinked      EventType = "unlinked"
	EventPaused        EventType = "paused"
	EventResumed       EventType = "resumed"
	EventRemoteAdded   EventType = "remote-added"
	EventRemoteRemoved EventType = "remote-removed"
)

// blockedEvent has the block's class before its reason. Histories are stored in this form.
func blockedEvent(block rule.Block) Event {
	return Event{Type: EventBlocked, Detail: string(block.Class) + ": " + block.Explanation()}
}

// BlockClass is the class of the block that the event tells of. It is empty for
// any other event, and for a filing that failed, which has no class.
func (e Event) BlockClass() rule.BlockClass {
	name, _, _ := strings.Cut(e.Detail, ":")
	class := rule.BlockClass(name)
	if e.Type != EventBlocked || !class.IsKnown() {
		return ""
	}
	return class
}

func (d *decider) record(event Event) {
	event.At = d.now
	d.decision.Events = append(d.decision.Events, event)
}

// recordChanges adds the events that follow from comparing the card with what it was.
func (d *decider) recordChanges() {
	if d.card.Lane != d.was.Lane {
		d.record(Event{Type: EventMoved, Detail: string(d.card.Lane)})
	}
	was := d.was.Status
	is := d.card.Status
	switch {
	case is.Block != nil && (was.Block == nil || was.Block.Class != is.Block.Class):
		d.record(blockedEvent(*is.Block))
	case is.Block == nil && was.Block != nil:
		d.record(Event{Type: EventUnblocked})
	}
	switch {
	case is.Waiting && !was.Waiting:
		d.record(Event{Type: EventWaiting, Detail: is.NextAction})
	case was.Waiting && !is.Waiting && is.Block == nil && d.card.Lane != Backlog && !d.card.Lane.Finished():
		d.record(Event{Type: EventReleased})
	}
}
