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
	// Head is the pull request's as it was last read, first at HeadSeenAt by GitHub's clock.
	Head       job.SHA   `json:"head,omitempty"`
	HeadSeenAt time.Time `json:"head_seen_at,omitzero"`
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

	// Work is for a fix or a carry.
	Work Work `json:"work,omitzero"`
	// Offered is true for a fix that Drover cannot push, and has offered to carry.
	Offered bool `json:"offered,omitempty"`

	// Answer is the coder's, or its review. If there will be none, Problem says why in Markdown.
	Answer  string `json:"answer,omitempty"`
	Problem string `json:"problem,omitempty"`
	Reply   Post   `json:"reply,omitzero"`
}

// Work is a commit on its way to a branch.
type Work struct {
	// From is the pull request's head that it is made on.
	From job.SHA `json:"from,omitempty"`
	// Stranger is a sentence on who has had a hand in it without being trusted, if anyone has.
	Stranger string `json:"stranger,omitempty"`
	// Checkpoints are those of its last job.
	Checkpoints []job.SHA `json:"checkpoints,omitempty"`
	// Commit is empty until it is made. Staged says that a job has left it on a ref, and
	// Account is then what that job has to say, in Markdown.
	Commit  job.SHA `json:"commit,omitempty"`
	Staged  bool    `json:"staged,omitempty"`
	Account string  `json:"account,omitempty"`

	// Diff asks someone to read it, because CI would run it with secrets.
	Diff     Post      `json:"diff,omitzero"`
	HeldAt   time.Time `json:"held_at,omitzero"`
	Approved bool      `json:"approved,omitempty"`

	// Sent is true once it may have reached the branch. One of the three after it then says what came of that.
	Sent      bool    `json:"sent,omitempty"`
	Published job.SHA `json:"published,omitempty"`
	Overtaken bool    `json:"overtaken,omitempty"`
	Refusal   string  `json:"refusal,omitempty"`
	// Pull is the one that a carry has opened.
	Pull int `json:"pull,omitempty"`
}

// Post is a comment that must be made once.
type Post struct {
	// Body is dropped when Done is set.
	Body   string    `json:"body,omitempty"`
	SentAt time.Time `json:"sent_at,omitzero"`
	Done   bool      `json:"done,omitempty"`
	// Review is sent in its place, and has the same marker. Body is then for a review that GitHub refuses.
	Review *forge.PostReview `json:"review,omitempty"`
}

func (p Post) isWritten() bool { return p.Body != "" || p.Done }

// kept is how many earlier answers to one-off commands a follow-up question gets. The card's page shows the same.
//
//drover:limit prompts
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

func (o *OneOff) posts() []*Post { return []*Post{&o.Delay, &o.Work.Diff, &o.Reply} }

// changesCode reports whether the one-off ends on a branch.
func (o OneOff) changesCode() bool { return errands[o.Verb].kind.Pushes() }

// isChanging reports whether it has yet to get there, or to fail.
func (o OneOff) isChanging() bool { return o.changesCode() && !o.Reply.isWritten() }
