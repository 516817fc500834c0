package notify

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

// Event names what a message tells of. It is the type of a Payload.
type Event string

// The events that the operator can choose.
const (
	NeedsAnswer         = Event(rule.NeedAnswer)
	Blocked             = Event(rule.NeedUnblock)
	NeedsReview         = Event(rule.NeedReview)
	NeedsMerge          = Event(rule.NeedMerge)
	NeedsApproval       = Event(rule.NeedApproval)
	NeedsAction         = Event(rule.NeedAction)
	RemoteTrouble Event = "remote_trouble"
	Created       Event = "created"
	JobFailed     Event = "job_failed"
	Merged        Event = "merged"
	Done          Event = "done"
	Cancelled     Event = "cancelled"
)

// The events that are not in the log.
const (
	Digested Event = "digest"
	Tested   Event = "test"
)

// Choice is an event that the operator can choose.
type Choice struct {
	Event Event
	// Title heads a message in chat.
	Title   string
	Meaning string
	// Default is true for what needs a person.
	Default bool
}

// Choices are in the order in which they are shown.
var Choices = []Choice{
	{NeedsAnswer, "Question", "a coder has asked a question", true},
	{Blocked, "Blocked", "a card or a dispatch cannot go on by itself", true},
	{NeedsReview, "Review needed", "a pull request waits for a review", true},
	{NeedsMerge, "Yours to merge", "a pull request waits for a person to merge it", true},
	{NeedsApproval, "Approval needed", "a deliverable, outline, draft or diff waits for approval", true},
	{NeedsAction, "Needs a person", "a card waits for any other move of a person's", true},
	{RemoteTrouble, "Trouble with a remote", "another Drover is down, refuses the token, or has lost history (scope * only)", true},
	{Created, "New card", "an issue has become a card", false},
	{JobFailed, "Job failed", "a job has failed, though Drover may try again", false},
	{Merged, "Merged", "a card's pull request has merged", false},
	{Done, "Done", "a card is done without a merge", false},
	{Cancelled, "Cancelled", "a card was cancelled", false},
}

// title is empty for an event that cannot be chosen.
func (e Event) title() string {
	for _, choice := range Choices {
		if choice.Event == e {
			return choice.Title
		}
	}
	return ""
}

// The names of sets of events.
const (
	setDefault = "default"
	setAll     = "all"
	// NoEvents adds none to those that are named beside it.
	NoEvents = "none"
)

func parseEvents(typed []string) ([]Event, error) {
	if len(typed) == 0 {
		typed = []string{setDefault}
	}
	asked := map[Event]bool{}
	for _, name := range typed {
		event := Event(strings.ReplaceAll(strings.ToLower(name), "-", "_"))
		if event.title() == "" && event != setDefault && event != setAll && event != NoEvents {
			return nil, query.Invalid.Errorf("no event is named %.24q; choose default, all or none, or from %s", name, joinEvents(eventsWhere(anyChoice)))
		}
		asked[event] = true
	}
	return eventsWhere(func(c Choice) bool { return asked[c.Event] || asked[setAll] || asked[setDefault] && c.Default }), nil
}

func anyChoice(Choice) bool { return true }

func eventsWhere(holds func(Choice) bool) []Event {
	events := []Event{}
	for _, choice := range Choices {
		if holds(choice) {
			events = append(events, choice.Event)
		}
	}
	return events
}

func joinEvents(events []Event) string {
	names := make([]string, len(events))
	for i, event := range events {
		names[i] = string(event)
	}
	return strings.Join(names, ",")
}

// EventNames gives the chosen events as briefly as they can be typed.
func (s Settings) EventNames() string {
	usual := eventsWhere(func(c Choice) bool { return c.Default })
	others := slices.DeleteFunc(slices.Clone(s.Events), func(e Event) bool { return slices.Contains(usual, e) })
	switch {
	case len(s.Events) == 0:
		return NoEvents
	case len(s.Events) == len(Choices):
		return setAll
	case len(s.Events)-len(others) == len(usual):
		return joinEvents(append([]Event{setDefault}, others...))
	}
	return joinEvents(s.Events)
}

// classify says which event an entry of the log is, if any, and what there is to say of it.
func classify(change query.Change) (Event, board.Call) {
	detail := board.Call{Text: change.Detail}
	switch change.Type {
	case board.EventCalled:
		return Event(change.Call().Need), change.Call()
	case board.EventBlocked:
		// A card's blocks come as calls. A dispatch has no card.
		if change.Key.Number <= 0 {
			return Blocked, detail
		}
	case board.EventRefused:
		// Whoever commands a card of this service hears of a refusal at once.
		if change.IsRemote() {
			return NeedsAction, board.Call{Text: "A command was refused: " + change.Detail}
		}
	case board.EventRemoteDown:
		return RemoteTrouble, board.Call{Text: "The remote " + change.Detail + " does not answer. What is sent to it waits."}
	case board.EventRemoteRefused:
		return RemoteTrouble, board.Call{Text: "The remote " + change.Detail + " does not take this Drover's token. What is sent to it waits for a new one."}
	case board.EventRemoteGap:
		return RemoteTrouble, board.Call{Text: "The remote " + change.Detail + "."}
	case board.EventCreated:
		return Created, board.Call{}
	case board.EventFailed:
		return JobFailed, detail
	case board.EventMoved:
		return ending(change), board.Call{}
	default:
	}
	return "", board.Call{}
}

// ending is empty for a move that does not finish the card.
func ending(change query.Change) Event {
	switch lane := change.Lane(); {
	case lane == board.Done && change.Kind.HasPull() && !change.IsNeedless():
		return Merged
	case lane == board.Done:
		return Done
	case lane == board.Cancelled:
		return Cancelled
	}
	return ""
}
