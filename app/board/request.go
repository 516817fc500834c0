package board

import (
	"cmp"
	"fmt"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

// RequestKey makes a request happen once, however often it is stored.
type RequestKey string

// Request is something for a card that exists only as an event, so it cannot be
// read from GitHub again. It is stored as JSON, and has one of Verb, Filed, Rescue, Late, Delivered and Note.
type Request struct {
	Key RequestKey `json:"key"`
	// Verb is a command of By's, given at At. It is refused unless they are
	// trusted, as one of Drover's tokens is once the API has let it through.
	Verb Verb        `json:"verb,omitempty"`
	Text string      `json:"text,omitempty"`
	By   forge.Login `json:"by,omitempty"`
	At   time.Time   `json:"at,omitzero"`
	// MadeAt stands in for At in a command from the console or the API. It is by
	// the service's clock, and At by GitHub's.
	MadeAt time.Time `json:"made_at,omitzero"`
	// Via is the token of another Drover that has passed the command on. It may have waited there.
	Via forge.Login `json:"via,omitempty"`
	// Revision is what its giver had read, if they said. It is refused if that has changed.
	Revision Revision `json:"revision,omitempty"`
	// Epic is the card that has passed the command on, and had found By trusted.
	Epic int `json:"epic,omitempty"`

	Filed  *FiledIssue `json:"filed,omitempty"`
	Rescue *job.Rescue `json:"rescue,omitempty"`
	// OfOneOff says that the Rescue is of a one-off job.
	OfOneOff bool `json:"of_one_off,omitempty"`
	// Late is what a job turns out to have used, after it was retired.
	Late *Charge `json:"late,omitempty"`
	// Delivered are the notes and comments that a runner has given to its coder.
	Delivered []job.CommentID `json:"delivered,omitempty"`
	// Note is for the status comment, and holds nothing up.
	Note string `json:"note,omitempty"`

	// comment is where a command was read from GitHub, and edited whether that was changed.
	comment forge.CommentID
	edited  bool
}

// takeRequests settles nothing. A command waits while the issue cannot be read.
func (d *decider) takeRequests() {
	for _, request := range d.Requests {
		switch {
		case request.Rescue != nil:
			d.takeRescue(*request.Rescue)
		case request.Late != nil:
			d.card.chargeLate(*request.Late)
		case request.Delivered != nil:
			for _, id := range request.Delivered {
				d.card.markDelivered(id)
			}
		case request.Note != "":
			d.card.note(request.Note)
		case d.Issue == nil:
			continue
		case request.Filed != nil:
			d.takeFiled(request)
		case request.Epic != 0:
			d.heedEpic(request)
		case request.By.IsToken() || d.lookup.Trusts(request.By):
			d.enqueue(request)
		default:
			d.answer(request, "Commands take write access.")
		}
		d.decision.Handled = append(d.decision.Handled, request.Key)
	}
}

func (d *decider) answer(request Request, answer string) {
	if answer == "" {
		return
	}
	if d.decision.Answers == nil {
		d.decision.Answers = map[RequestKey]string{}
	}
	d.decision.Answers[request.Key] = answer
}

// IsForThread reports whether package oneoff takes the request, and no card.
func (r Request) IsForThread() bool { return r.OfOneOff || r.Verb.IsOneOff() }

// MakesCard reports whether the request puts its issue on the board, if it is not there.
func (r Request) MakesCard() bool {
	return r.Filed != nil || r.Verb != "" && !r.Verb.IsOneOff() && (r.By.IsToken() || r.Epic != 0)
}

func (d *decider) takeRescue(rescue job.Rescue) {
	if rescue.Problem != "" {
		d.card.note(rescue.Problem)
		d.card.stick(rule.Block{Class: rule.BlockStranded, Reason: rescue.Problem})
		return
	}
	d.record(Event{Type: EventRescued, Detail: rescue.Branch})
	d.card.note(cmp.Or(rescue.Note, fmt.Sprintf("Unfinished work was saved on %s.", job.Place(rescue.Branch))))
}
