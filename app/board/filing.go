package board

import (
	"time"

	"github.com/drover/drover/app/forge"
)

// NewIssue is an issue that Drover is asked to create. It is stored as JSON.
type NewIssue struct {
	Title  string       `json:"title"`
	Body   string       `json:"body"`
	Labels forge.Labels `json:"labels,omitempty"`
	// By asked for it, and was trusted to.
	By forge.Login `json:"by"`
	// Approved has By's approval stored on the card, which then sets the ready label.
	Approved bool `json:"approved,omitempty"`
	// Agenda makes it a chore.
	Agenda *Agenda `json:"agenda,omitempty"`
	// Trigger is set if the policy has asked for it. The approval is then the policy's.
	Trigger Trigger `json:"trigger,omitzero"`
	// AskedAt is when the store took it, or a time before which its trigger cannot have come.
	AskedAt time.Time `json:"asked_at,omitzero"`
}

// Filing is the intent to create one issue, which then becomes a card.
type Filing struct {
	// Place is what links call it until the issue exists. Its number is negative.
	Place Key
	// Name makes it happen once in its repository, however often it is asked for.
	Name  string
	Issue NewIssue
	State FilingState
	// Number is the issue's, once it is Filed.
	Number int
	// Problem is why it has Failed.
	Problem string
	// Nonce goes into the issue's marker, and SentAt is the last try to create it.
	Nonce  string
	SentAt time.Time
}

// FilingState says how far a filing has come.
type FilingState string

// The states of a filing.
const (
	// FilingPlanned waits for the cards that it is linked to.
	FilingPlanned FilingState = "planned"
	FilingPending FilingState = "pending"
	Filed         FilingState = "created"
	FilingFailed  FilingState = "failed"
	// FilingWithdrawn lost its last link before that was satisfied, or the policy has stopped asking for it.
	FilingWithdrawn FilingState = "withdrawn"
)

// IsPlanned reports whether the key is the Place of a filing.
func (k Key) IsPlanned() bool { return k.Number < 0 }

// IsPlannedOnRemote reports whether the key is the place of a dispatch to a remote, which has no repository here.
func (k Key) IsPlannedOnRemote() bool { return k.IsPlanned() && k.Repo == 0 }

// MarkerRoom is the most that Write adds to an issue's own text.
const MarkerRoom = 64

// filedMark starts the marker of a filing's issue.
const filedMark = "filed-"

// Write opens the issue, with the marker by which Drover knows it.
func (f Filing) Write() forge.OpenIssue {
	marker := forge.Marker(filedMark + f.Nonce)
	return forge.OpenIssue{Title: f.Issue.Title, Body: marker.Mark(f.Issue.Body), Labels: f.Issue.Labels}
}

// FirstTry is a time before which no try was made, by the service's clock.
func (f Filing) FirstTry() time.Time {
	if f.Issue.AskedAt.IsZero() {
		return f.SentAt
	}
	return f.Issue.AskedAt
}

// Request puts the new issue on the board.
func (f Filing) Request(now time.Time) Request {
	return Request{Key: "filed", By: f.Issue.By, At: now, Filed: &FiledIssue{Approved: f.Issue.Approved, Agenda: f.Issue.Agenda, Trigger: f.Issue.Trigger}}
}

// FiledIssue says that Drover has created the card's issue for someone.
type FiledIssue struct {
	Approved bool    `json:"approved,omitempty"`
	Agenda   *Agenda `json:"agenda,omitempty"`
	Trigger  Trigger `json:"trigger,omitzero"`
}

// takeFiled dates the approval from the issue's creation, so that every edit is judged.
func (d *decider) takeFiled(request Request) {
	d.record(Event{Type: EventDispatched, By: request.By})
	if agenda := request.Filed.Agenda; agenda != nil {
		d.card.Kind = Chore
		d.card.Agenda = agenda
	}
	approver := request.By
	if trigger := request.Filed.Trigger; !trigger.IsZero() {
		d.card.Trigger = trigger
		approver = forge.Policy
	}
	if request.Filed.Approved {
		d.approve(Approval{By: approver, At: d.Issue.OpenedAt}, Moment{At: d.Issue.OpenedAt, HeardAt: d.now})
	}
}
