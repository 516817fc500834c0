package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// All that people say reaches a coder as remarks in the thread. Comments are read
// from GitHub each time. A note is the text of a command, which the card keeps, as
// it does the coder's questions. A note also goes to a job that is already running.

// Talk is what has been said to the card's coders, and by them, besides comments.
type Talk struct {
	// Said are the latest notes and questions, oldest first.
	Said []job.Remark `json:"fixes,omitempty"`
	// Delivered are those of the notes that have reached a coder.
	Delivered []job.CommentID `json:"delivered,omitempty"`
	// Question is the one that waits for an answer.
	Question *Question `json:"question,omitempty"`
	Session  Session   `json:"session,omitzero"`
}

// Note is what a person has told the coder, and whether it has arrived.
type Note struct {
	job.Remark
	Delivered bool
	// Missed says that it has not, and that the card has no run to come.
	Missed bool
}

// NotesToCoder lists them, oldest first.
func (c Card) NotesToCoder() []Note {
	var notes []Note
	isOver := c.Lane.Finished() || c.hasYielded()
	for _, remark := range c.Said {
		if remark.Kind == job.NoteRemark {
			delivered := slices.Contains(c.Delivered, remark.ID)
			notes = append(notes, Note{Remark: remark, Delivered: delivered, Missed: !delivered && isOver})
		}
	}
	return notes
}

// NoteOf is the note that a command has left. It is zero if there is none.
func (c Card) NoteOf(command RequestKey) Note {
	for _, note := range c.NotesToCoder() {
		if note.ID == job.CommentID(command) {
			return note
		}
	}
	return Note{}
}

// hasYielded reports whether a task has its deliverable, or a plan its outline.
func (c Card) hasYielded() bool {
	return !c.Kind.HasPull() && (c.Deliverable != nil || c.Planning != nil)
}

func (t Talk) hasSaid(id job.CommentID) bool {
	return slices.ContainsFunc(t.Said, func(remark job.Remark) bool { return remark.ID == id })
}

func (t *Talk) markDelivered(id job.CommentID) {
	isNote := slices.ContainsFunc(t.Said, func(remark job.Remark) bool { return remark.ID == id && remark.Kind == job.NoteRemark })
	if isNote && !slices.Contains(t.Delivered, id) {
		t.Delivered = append(slices.Clip(t.Delivered), id)
	}
}

func (c Card) isPendingFix(id job.CommentID) bool {
	return slices.ContainsFunc(c.PendingFixes, func(fix job.Comment) bool { return fix.ID == id })
}

// remember keeps a remark for all later jobs, which could otherwise undo it on the
// strength of an older comment. The oldest make room.
func (c *Card) remember(remark job.Remark) {
	c.Said = append(slices.Clip(c.Said), remark)
	size := 0
	for _, said := range c.Said {
		size += len(said.Body) + remarkOverhead
	}
	for size > maxThreadBytes {
		oldest := c.Said[0]
		if oldest.Kind == job.NoteRemark && !slices.Contains(c.Delivered, oldest.ID) && !c.isPendingFix(oldest.ID) {
			c.note(fmt.Sprintf("So much has been said that an early note by `%s` will not reach the coder. Put what still matters in the issue.", oldest.Author))
		}
		size -= len(oldest.Body) + remarkOverhead
		c.Said = c.Said[1:]
	}
	c.Delivered = slices.DeleteFunc(slices.Clone(c.Delivered), func(id job.CommentID) bool { return !c.hasSaid(id) })
}

// tellCoder makes a note of a command's text.
func (d *decider) tellCoder(command Request) {
	said := commentOf(command)
	if d.card.hasSaid(said.ID) { // A restored store has heard it again.
		return
	}
	note := job.Remark{ID: said.ID, Kind: job.NoteRemark, Author: said.Author, At: command.At.UTC(), Body: said.Body, Cut: said.Body != command.Text}
	d.card.remember(note)
	if d.card.Resume != nil {
		d.card.Resume = d.card.Resume.lasting()
	}
	if d.Job != nil && d.Job.takesNotes() && d.maySteer(note) {
		steered := *d.Job
		steered.Order.Steering = append(slices.Clip(steered.Order.Steering), note)
		d.Job = &steered
		d.decision.Steered = &steered
	}
}

// takesNotes is false for a job that nobody has claimed, which is queued anew instead.
func (j Job) takesNotes() bool { return j.Attempts > 0 && j.Order.Kind.Talks() }

// takeHeard notes what the coder of a job that has reported had been given.
func (d *decider) takeHeard(order job.Order, result job.Result) {
	if result.Failure != nil && result.Deliverable == "" || result.Coder == "" || !order.Kind.NeedsCoder() || order.Kind.Judges() {
		return
	}
	for _, remark := range order.Thread.Remarks {
		d.card.markDelivered(remark.ID)
	}
	for _, comment := range order.Feedback.Comments {
		d.card.markDelivered(comment.ID)
	}
	// A fix that came too late for the work stays pending, and gets a round.
	for _, note := range order.Steering[:min(max(result.Steered, 0), len(order.Steering))] {
		d.card.markDelivered(note.ID)
		d.card.Told = append(slices.Clip(d.card.Told), note.Mark())
		d.card.PendingFixes = slices.DeleteFunc(d.card.PendingFixes, func(fix job.Comment) bool { return fix.ID == note.ID })
	}
}

// withSaid puts notes and questions among the comments, by their times. A pending fix is
// left out for the kinds of job that get it as their feedback.
func (c Card) withSaid(remarks []job.Remark, kind job.Kind) []job.Remark {
	takesFixes := kind == job.Build || kind == job.Fix
	remarks = slices.Clone(remarks)
	for _, remark := range c.Said {
		if !takesFixes || !c.isPendingFix(remark.ID) {
			remarks = append(remarks, remark)
		}
	}
	slices.SortStableFunc(remarks, func(a, b job.Remark) int { return a.At.Compare(b.At) })
	return remarks
}

// keepWords sees to it that a command from the console or the API leaves what its
// comment would have: the text on GitHub, and any remark in it in the thread.
func (d *decider) keepWords(command Request) {
	if command.comment != 0 || command.Text == "" || command.Verb == VerbDeliver || command.Verb.isOption(command.Text) {
		return
	}
	if !command.Verb.consumes(command.Text) {
		d.tellCoder(command)
	}
	text := commentOf(command).Body
	d.record(Event{Type: EventSaid, By: command.By, Detail: text})
	var body prose.Page
	body.Paragraph("**%s** said this with `%s`, in the console or through the API:", markdown.Code(string(command.By)), command.Verb)
	body.Paragraph("> %s", strings.ReplaceAll(markdown.Paragraphs(text), "\n", "\n> "))
	d.queueComment(forge.Marker("said-"+command.Key.asMarker()), d.talkingPlace(), body.String())
}

// talkingPlace is the number of the conversation that people are following.
func (s situation) talkingPlace() int {
	if s.Pull.Is(forge.PullOpen) {
		return s.Pull.Number
	}
	return s.card.Number
}

const (
	// shownDelivered is how many of the latest notes the status comment lists although they are delivered.
	shownDelivered = 3
	shownOfNote    = 120
)

// describeNotesToCoder says of each note whether it has arrived.
func describeNotesToCoder(card Card, body *prose.Page) {
	var rows []string
	notes := card.NotesToCoder()
	for i, note := range notes {
		state := "Pending"
		switch {
		case note.Delivered && (card.Lane.Finished() || i < len(notes)-shownDelivered):
			continue
		case note.Delivered:
			state = "Delivered"
		case note.Missed:
			state = "Not delivered"
		}
		rows = append(rows, fmt.Sprintf("%s, from `%s`: %s", state, note.Author, markdown.Cut(markdown.Line(note.Body), shownOfNote)))
	}
	if rows != nil {
		body.Paragraph("**Notes for the coder:**")
		body.List(rows)
	}
}
