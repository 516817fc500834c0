package oneoff

import (
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
)

// readingPatience is how long the held commit of a one-off `fix` or `carry` waits for `/drover approve` or `/drover
// reject`.
//
//drover:limit comments
const readingPatience = 7 * 24 * time.Hour

func (o OneOff) isHeld() bool { return !o.Work.HeldAt.IsZero() && !o.Work.Approved && !o.Work.Sent }

// holds applies the rule on CI's secrets, and reports whether that keeps the commit off its branch.
func (d *decider) holds(o *OneOff) bool {
	work := &o.Work
	if work.Stranger == "" || work.Approved || d.policy.Trust.AllCISecrets() {
		return false
	}
	change := d.change()
	// The pull request may have been handed over since, and Drover's own push voids no approval.
	merges := o.Verb == board.VerbFix && d.policy.Merge.Auto && d.isAdopted()
	uses := board.ChangeOf(d.lookup.Work(work.Commit), d.branchFor(*o), change.Base.Name, merges).Exposure(d.policy.Trust.CISecrets)
	switch {
	case len(uses) == 0:
		return false
	case o.Verb == board.VerbFix && change.Head != work.From:
		d.giveUp(o, overtaken)
		return true
	case work.HeldAt.IsZero():
		work.HeldAt = d.now
		const advice = "Someone with write access can comment `/drover approve` to let CI run it, or `/drover reject` to drop it."
		asking := d.Repo.AskToRead(d.Repo.Hold(change.Base.Head, work.Commit, uses), work.Stranger, work.From, advice)
		work.Diff.Body = board.DiffMarker(o.Marker, work.Commit).Mark(o.quoted() + "\n\n" + asking)
	case !d.now.Before(work.HeldAt.Add(readingPatience)):
		d.giveUp(o, "nobody has approved the commit in a week")
		return true
	}
	o.NextAction = fmt.Sprintf("Waiting for someone with write access to read the diff of %s.", work.Commit.Short())
	d.lookAgain(work.HeldAt.Add(readingPatience))
	return true
}
