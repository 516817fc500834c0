package board

import (
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// Event is one entry of a card's history.
type Event struct {
	Type   EventType   `json:"type" doc:"What happened."`
	At     time.Time   `json:"at" doc:"When it happened."`
	By     forge.Login `json:"by,omitempty" doc:"Who did it, unless Drover did."`
	Detail string      `json:"detail,omitempty" doc:"More about it, which depends on the type."`
}

// EventType says what happened.
type EventType string

// The types of event.
const (
	// EventCreated means the issue has become a card.
	EventCreated EventType = "created"
	// EventApproved means someone has approved the text.
	EventApproved EventType = "approved"
	// EventWithdrawn means the approval was taken back, or is void.
	EventWithdrawn EventType = "withdrawn"
	// EventQueued means a job waits for a runner. The detail is its kind.
	EventQueued EventType = "job-queued"
	// EventStopped means Drover has stopped a job. The detail says why.
	EventStopped EventType = "job-stopped"
	// EventFailed means a job has failed. The detail has the class and the cause.
	EventFailed EventType = "job-failed"
	// EventBuilt means a build has made its commit.
	EventBuilt EventType = "built"
	// EventFixed means a round has added a commit to the pull request.
	EventFixed EventType = "fixed"
	// EventRestacked means a stacked branch has followed the one below it.
	EventRestacked EventType = "restacked"
	// EventReviewed means the review gate has judged a head.
	EventReviewed EventType = "reviewed"
	// EventProved means a head has got its proof.
	EventProved EventType = "proved"
	// EventVerified means the gate has run on the head merged with its base.
	EventVerified EventType = "verified"
	// EventDelivered means a task's deliverable was handed in.
	EventDelivered EventType = "delivered"
	// EventPlanned means a plan has got its outline.
	EventPlanned EventType = "planned"
	// EventAdopted means Drover has taken on a pull request that a person opened.
	EventAdopted EventType = "adopted"
	// EventCommand means someone has given a command. The detail is its verb.
	EventCommand EventType = "command"
	// EventAsked means the coder has stopped to ask a question.
	EventAsked EventType = "asked"
	// EventAnswered means someone has answered the coder's question.
	EventAnswered EventType = "answered"
	// EventRescued means unfinished work was saved. The detail says where.
	EventRescued EventType = "rescued"
	// EventMoved means the card has changed its lane. The detail is the new one, with `: needless` after `done` if nothing
	// was left to merge.
	EventMoved EventType = "moved"
	// EventBlocked means the card is blocked. The detail has the class and the reason.
	EventBlocked EventType = "blocked"
	// EventUnblocked means the block is lifted.
	EventUnblocked EventType = "unblocked"
	// EventSaid has the text of a command from the console or the API.
	EventSaid EventType = "said"
	// EventRefused is a command that came too late, or was about a text that has changed.
	EventRefused EventType = "command-refused"
	// EventAskAnswered means a coder has answered a person's `/drover ask`.
	EventAskAnswered EventType = "ask-answered"
	// EventAskFailed means a person's `/drover ask` got no answer. The detail says why.
	EventAskFailed EventType = "ask-failed"
	// EventWaiting means the card has begun to wait for other cards.
	EventWaiting EventType = "held"
	// EventReleased means the card no longer waits for other cards.
	EventReleased EventType = "released"
)

// The types of event that record what a caller of the API did.
const (
	// EventDispatched means a caller of the API has had the issue created.
	EventDispatched EventType = "dispatched"
	// EventLinked means a caller has made the card wait for another.
	EventLinked EventType = "linked"
	// EventUnlinked means such a link was removed.
	EventUnlinked EventType = "unlinked"
	// EventPaused means someone has paused a board, or the whole service.
	EventPaused EventType = "paused"
	// EventResumed means someone has ended a pause.
	EventResumed EventType = "resumed"
	// EventRemoteAdded means someone has added a remote.
	EventRemoteAdded EventType = "remote-added"
	// EventRemoteRemoved means someone has removed a remote.
	EventRemoteRemoved EventType = "remote-removed"
	// EventRemoteDown means a remote has stopped answering. The detail is its name.
	EventRemoteDown EventType = "remote-down"
	// EventRemoteRefused means a remote answers, and does not take this Drover's token. The detail is its name.
	EventRemoteRefused EventType = "remote-refused"
	// EventRemoteUp means a remote answers again. The detail is its name.
	EventRemoteUp EventType = "remote-up"
	// EventRemoteGap means some of a remote's events may be missing, since it was restored or has forgotten them.
	EventRemoteGap EventType = "remote-gap"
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

// DoneNeedless is the detail of the move of a card that is done because nothing was left to merge.
const DoneNeedless = string(Done) + ": needless"

// move is the event of the card's arrival in its lane.
func (c Card) move() Event {
	if c.Lane == Done && (c.Needless != "" || c.Kind == Chore && c.Agenda.Needless) {
		return Event{Type: EventMoved, Detail: DoneNeedless}
	}
	return Event{Type: EventMoved, Detail: string(c.Lane)}
}

// Lane is where an EventMoved has taken the card.
func (e Event) Lane() Lane {
	lane, _, _ := strings.Cut(e.Detail, ":")
	return Lane(lane)
}

// IsNeedless reports whether an EventMoved has finished the card without the merge that its kind is for.
func (e Event) IsNeedless() bool { return e.Detail == DoneNeedless }

func (d *decider) record(event Event) {
	event.At = d.now
	d.decision.Events = append(d.decision.Events, event)
}

// recordChanges adds the events that follow from comparing the card with what it was.
func (d *decider) recordChanges() {
	if d.card.Lane != d.was.Lane {
		d.record(d.card.move())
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
