package oneoff

import (
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

// Stored is what the store knows about a thread.
type Stored struct {
	Repo   board.Repo
	Thread Thread
	// Card is nil unless the thread is a card's issue or its pull request.
	Card *board.Card
	// Jobs are those that the one-offs name.
	Jobs map[job.ID]board.Job
	// Requests are the commands from the console and the API that have yet to be heard.
	Requests []board.Request
}

// Facts is all that one pass has read.
type Facts struct {
	Stored
	Number int
	// Topic is nil when nothing has the number.
	Topic *forge.Topic
	// ReadAt is when the reading began, and Skew how far GitHub's clock is ahead.
	ReadAt time.Time
	Skew   time.Duration
	// The rest is read only when a decision finds it Missing.
	rule.Answers
	Pushes    *forge.Pushes
	Protected *bool
}

// MissingFacts are those that cost a further call, and that a decision has turned out to need.
type MissingFacts struct {
	rule.MissingFacts
	// Pushes and Protected are about the pull request's branch.
	Pushes, Protected bool
}

// Any reports whether a fact is missing.
func (m MissingFacts) Any() bool { return m.MissingFacts.Any() || m.Pushes || m.Protected }

// Decision is all that follows from one look at a thread.
type Decision struct {
	// Missing, if it has any facts, is all that counts: read them, and decide again.
	Missing MissingFacts
	Thread  Thread
	// Handled has the requests that were heard, each with its refusal if it got one.
	Handled map[board.RequestKey]string
	// Queue has new jobs by the marker of their one-off. The store notes their ids there.
	Queue map[forge.Marker]board.Job
	Stop  []job.ID
	// Events are for the history of the thread's card, if it has one.
	Events []board.Event
	Writes []forge.Write
	// Again is when to look again even if nothing is heard. Zero is never.
	Again time.Time
}

type decider struct {
	Facts
	policy policy.Policy
	// badPolicy is true while the files are invalid. Then no job starts, and nothing is pushed.
	badPolicy bool
	lookup    *rule.Lookup
	missing   MissingFacts
	now       time.Time
	decision  Decision
}

// Decide hears new commands, and takes each one-off a step further.
func Decide(facts Facts, now time.Time) Decision {
	rules, problems := facts.Repo.Rules()
	facts.Thread = facts.Thread.clone()
	d := &decider{
		Facts: facts, policy: rules, badPolicy: len(problems) > 0, now: now,
		lookup:   &rule.Lookup{Answers: facts.Answers, Trust: rules.Trust},
		decision: Decision{Handled: map[board.RequestKey]string{}, Queue: map[forge.Marker]board.Job{}},
	}
	d.observePull()
	d.hearRequests()
	d.hearComments()
	for i := range d.Thread.OneOffs {
		oneOff := &d.Thread.OneOffs[i]
		d.dropIfOver(oneOff)
		if !oneOff.Reply.isWritten() {
			d.advance(oneOff)
		}
		for _, post := range oneOff.posts() {
			d.send(post)
		}
	}
	d.missing.MissingFacts = d.lookup.Missing
	if d.missing.Any() {
		return Decision{Missing: d.missing}
	}
	d.Thread.forgetOldest()
	d.decision.Thread = d.Thread
	return d.decision
}

func (d *decider) observePull() {
	change := d.change()
	if change == nil {
		return
	}
	d.lookup.Protection = change.Protection
	if change.Head != d.Thread.Head {
		d.Thread.Head = change.Head
		d.Thread.HeadSeenAt = d.now.Add(d.Skew)
	}
}

// change is nil unless the thread is a pull request's.
func (d *decider) change() *forge.Change {
	if d.Topic == nil {
		return nil
	}
	return d.Topic.Change
}

// dropIfOver ends a one-off whose thread is gone, or whose reply GitHub shows.
// A store that was restored from a backup may not know of that reply.
func (d *decider) dropIfOver(o *OneOff) {
	if d.Topic == nil || d.shows(o.Marker) {
		d.end(o)
		o.Reply = Post{Done: true}
	}
}

func (d *decider) shows(marker forge.Marker) bool {
	if change := d.change(); change != nil && slices.ContainsFunc(change.Reviews, marker.IsOn) {
		return true
	}
	return len(marker.Find(d.Topic.Comments)) > 0
}

// send takes the steps of forge.Once. They keep their order because a pass commits
// the thread before it makes the decision's writes.
func (d *decider) send(post *Post) {
	if post.Body == "" {
		return
	}
	retryAt, _ := forge.Once{ // No step of a decision can fail.
		SentAt: post.SentAt,
		ReadAt: d.ReadAt,
		Find: func() (bool, error) {
			if d.shows(forge.MarkerOf(post.Body)) {
				*post = Post{Done: true}
			}
			return post.Done, nil
		},
		Record: func() error {
			post.SentAt = d.now
			return nil
		},
		Send: func() error {
			if post.Review != nil {
				d.write(*post.Review)
			} else {
				d.write(forge.PostComment{On: d.Number, Body: post.Body})
			}
			return nil
		},
	}.Do()
	d.lookAgain(retryAt)
}

func (d *decider) write(w forge.Write) { d.decision.Writes = append(d.decision.Writes, w) }

func (d *decider) lookAgain(at time.Time) { d.decision.Again = rule.Sooner(d.decision.Again, at) }

func (d *decider) record(event board.Event) {
	event.At = d.now
	d.decision.Events = append(d.decision.Events, event)
}
