// Package oneoff runs the jobs that someone asks for once, on any issue or pull
// request. They belong to no card: they need no label, move no lane, and run beside
// whatever a card of the same number is doing.
//
// As with cards, Decide is pure, and reconcile.Threads reads, commits and writes for it.
package oneoff

import (
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Thread is what Drover remembers of the one-off jobs on one issue or pull request.
// It is stored as JSON, so fields are added and never renamed.
type Thread struct {
	// Heard are the comments that were read for commands.
	Heard []forge.CommentID `json:"heard,omitempty"`
	// OneOffs are all that are open and the last few that are not, oldest first.
	OneOffs []OneOff     `json:"one_offs,omitempty"`
	Sifted  board.Sifted `json:"sifted,omitempty"`
}

// OneOff is one command, from when it is heard until its reply is on GitHub.
type OneOff struct {
	// Marker names it, and starts its reply.
	Marker forge.Marker `json:"marker"`
	Verb   board.Verb   `json:"verb"`
	Text   string       `json:"text"`
	By     forge.Login  `json:"by"`
	// At is when it was given, by GitHub's clock, and HeardAt when it was heard, by the service's.
	At      time.Time `json:"at"`
	HeardAt time.Time `json:"heard_at"`
	// Comment is zero for a command from the console or the API.
	Comment forge.CommentID `json:"comment,omitempty"`

	// Job is zero while it has none. Failures counts those that have failed, and no
	// other is queued before RetryAt.
	Job      job.ID    `json:"job,omitempty"`
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	// NextAction says what it waits for.
	NextAction string `json:"next_action,omitempty"`
	// Delay tells its giver of a long wait.
	Delay Post `json:"delay,omitzero"`

	// Answer is the coder's. If there will be none, Problem says why in Markdown.
	Answer  string `json:"answer,omitempty"`
	Problem string `json:"problem,omitempty"`
	Reply   Post   `json:"reply,omitzero"`
}

// Post is a comment that must be made once.
type Post struct {
	// Body is dropped when Done is set.
	Body   string    `json:"body,omitempty"`
	SentAt time.Time `json:"sent_at,omitzero"`
	Done   bool      `json:"done,omitempty"`
}

func (p Post) isWritten() bool { return p.Body != "" || p.Done }

// kept is how many finished one-offs a thread keeps, for the card's page and for follow-up questions.
const kept = 5

// IsOpen reports whether anyone is still owed a reply.
func (t Thread) IsOpen() bool {
	return slices.ContainsFunc(t.OneOffs, func(o OneOff) bool { return !o.Reply.Done })
}

func (t Thread) clone() Thread {
	t.Heard = slices.Clone(t.Heard)
	t.OneOffs = slices.Clone(t.OneOffs)
	return t
}

func (t *Thread) forgetOldest() {
	finished := 0
	for i, oneOff := range slices.Backward(t.OneOffs) {
		if !oneOff.Reply.Done {
			continue
		}
		finished++
		if finished > kept {
			t.OneOffs = slices.Delete(t.OneOffs, i, i+1)
		}
	}
}

// Sent notes that a comment is being sent.
func (t Thread) Sent(comment forge.PostComment, at time.Time) Thread {
	return t.replacing(comment, Post{Body: comment.Body, SentAt: at})
}

// Confirm notes that a comment has reached GitHub, or that it never can.
func (t Thread) Confirm(comment forge.PostComment) Thread {
	return t.replacing(comment, Post{Done: true})
}

func (t Thread) replacing(comment forge.PostComment, with Post) Thread {
	t = t.clone()
	for i := range t.OneOffs {
		for _, post := range t.OneOffs[i].posts() {
			if post.Body == comment.Body {
				*post = with
			}
		}
	}
	return t
}

func (o *OneOff) posts() []*Post { return []*Post{&o.Delay, &o.Reply} }
