package notify

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/query"
)

// Progress is how far a destination has got. It is stored as JSON.
type Progress struct {
	// Cursor is the last event that has been passed over, or put in a message.
	Cursor query.Seq  `json:"cursor"`
	Digest DigestMark `json:"digest,omitzero"`
	// Pending is stored before it is sent, so that every try has the same id and body.
	Pending *Message `json:"pending,omitempty"`
	// Failures counts the tries in a row that have failed.
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	Record
}

// Record is how deliveries have gone.
type Record struct {
	DeliveredAt  time.Time `json:"delivered_at,omitzero" doc:"When it last took a message."`
	FailingSince time.Time `json:"failing_since,omitzero" doc:"Since when its deliveries have failed."`
	StoppedAt    time.Time `json:"stopped_at,omitzero" doc:"When Drover stopped sending to it."`
	Problem      string    `json:"problem,omitempty" doc:"Why the last try failed."`
	LostAt       time.Time `json:"lost_at,omitzero" doc:"When messages were last given up, unless a test has succeeded since."`
}

// Message is one request's worth.
type Message struct {
	ID     string    `json:"id"`
	Body   string    `json:"body"`
	MadeAt time.Time `json:"made_at"`
}

// Failure is a try that did not deliver.
type Failure struct {
	// Reason is a clause that has no part of the URL in it.
	Reason string
	// Status is zero if there was no answer.
	Status     int
	RetryAfter time.Duration
}

// State is how a destination stands.
type State string

// The states.
const (
	OK      State = "ok"
	Failing State = "failing"
	Stopped State = "stopped"
)

const firstPause = 5 * time.Second

// maxPause is the longest pause between tries of a notification. The first is 5 seconds, and each doubles.
//
//drover:limit notifications
const maxPause = 30 * time.Minute

// maxRetryAfter is the longest pause that a receiver can ask for with Retry-After.
//
//drover:limit notifications
const maxRetryAfter = 6 * time.Hour

// messagePatience is how long one message is tried. Then it is given up, and the next takes its place.
//
//drover:limit notifications
const messagePatience = 24 * time.Hour

// refusalPatience is how long a message is tried that gets 400, 413 or 422. A receiver
// that has yet to be given the secret may answer so, as may one that will never take it.
//
//drover:limit notifications
const refusalPatience = time.Hour

// destinationPatience is how long a destination may take nothing. When a message is next given up, it stops until a test succeeds.
//
//drover:limit notifications
const destinationPatience = 3 * 24 * time.Hour

// State says whether messages are getting through.
func (p *Progress) State() State {
	switch {
	case !p.StoppedAt.IsZero():
		return Stopped
	case p.Failures > 0:
		return Failing
	}
	return OK
}

func (p *Progress) delivered(now time.Time) {
	p.Pending = nil
	p.Failures = 0
	p.RetryAt = time.Time{}
	p.Record = Record{DeliveredAt: now, LostAt: p.LostAt}
}

// failed sets the time of the next try, or gives up the message or the destination.
func (p *Progress) failed(failure Failure, now time.Time) {
	pause := min(firstPause<<min(p.Failures, 20), maxPause)
	p.RetryAt = now.Add(max(pause, min(failure.RetryAfter, maxRetryAfter)))
	p.Failures++
	p.Problem = failure.Reason
	p.FailingSince = cmp.Or(p.FailingSince, now)
	gone := failure.Status == http.StatusGone
	if !gone && now.Sub(p.Pending.MadeAt) < failure.patience() {
		return
	}
	p.Pending = nil
	p.LostAt = now
	if gone || now.Sub(p.FailingSince) >= destinationPatience {
		p.StoppedAt = now
		p.RetryAt = time.Time{}
		p.Digest = DigestMark{}
	}
}

func (f Failure) patience() time.Duration {
	switch f.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return refusalPatience
	}
	return messagePatience
}

func (p *Progress) summary() string {
	lost := ""
	if !p.LostAt.IsZero() {
		lost = fmt.Sprintf(" Messages were given up at %s; a test clears this note.", prose.ClockTime(p.LostAt))
	}
	switch state := p.State(); {
	case state == Stopped:
		return fmt.Sprintf("Drover gave up at %s: %s. It sends nothing more until a test succeeds.", prose.ClockTime(p.StoppedAt), p.Problem)
	case state == Failing && p.Pending != nil:
		return fmt.Sprintf("Failing since %s: %s. The next try is at %s.%s", prose.ClockTime(p.FailingSince), p.Problem, prose.ClockTime(p.RetryAt), lost)
	case state == Failing:
		return fmt.Sprintf("Failing since %s: %s.%s", prose.ClockTime(p.FailingSince), p.Problem, lost)
	case p.DeliveredAt.IsZero():
		return "Nothing has been sent yet." + lost
	}
	return fmt.Sprintf("The last message was delivered at %s.%s", prose.ClockTime(p.DeliveredAt), lost)
}
