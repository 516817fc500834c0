package oneoff

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// trustsText is false for Drover's own text too, since a coder has written most of that.
func (d *decider) trustsText() bool {
	return !d.Topic.EditsHidden && d.lookup.TrustsText(d.Topic.Text) && !slices.ContainsFunc(d.Topic.Edits, d.isStrangers)
}

func (d *decider) isStrangers(act forge.Act) bool { return !act.Ours && !d.lookup.Trusts(act.By) }

// changedSince refuses a text that whoever asked cannot have seen, unless a trusted person changed it.
func (d *decider) changedSince(asked time.Time) (problem string) {
	for _, edit := range d.Topic.Edits {
		if !edit.At.Before(asked.Truncate(time.Second)) && d.isStrangers(edit) {
			return fmt.Sprintf("%s, who does not have write access, has edited the text since you asked, so read it first", edit.By)
		}
	}
	return ""
}

// pushes are the recent ones to the pull request's branch.
func (d *decider) pushes() forge.Pushes { return rule.Known(d.Pushes, &d.missing.Pushes) }

// isStrangersPush trusts no bot in a fork, whose owner can have any of them push.
func (d *decider) isStrangersPush(push forge.Push) bool {
	return d.change().FromFork && !push.By.IsPerson() || d.isStrangers(push.Act)
}

// strangerInCode is a sentence on why the pull request's code is not all trusted people's, if it is not.
func (d *decider) strangerInCode() string {
	switch change, text := d.change(), d.Topic.Text; {
	case change.FromFork:
		return "The pull request comes from a fork."
	case board.IsDroversBranch(change.Branch), board.IsDroversBranch(change.Base.Name):
		return "The branch has work that Drover did for another issue or pull request."
	case !text.Ours && !d.lookup.Trusts(text.By):
		return fmt.Sprintf("The pull request was written by %s, who does not have write access.", text.By)
	}
	if at := slices.IndexFunc(d.pushes(), d.isStrangersPush); at >= 0 {
		return fmt.Sprintf("%s, who does not have write access, has pushed to the pull request.", d.pushes()[at].By)
	}
	return ""
}

// recordPatience is how long GitHub gets to list a push that the pull request shows.
const recordPatience = 2 * time.Minute

// coversHead reports whether a command stands for the code as it is now: it covers the head
// that was there when it was given, and later pushes by trusted people. If not, it waits or fails.
func (d *decider) coversHead(o *OneOff) bool {
	head := d.change().Head
	pushes, complete := d.pushes().Leading(head, "", o.At.Truncate(time.Second))
	// That is the only proof for a branch whose pushes GitHub does not show, as in a private fork.
	wasSeenBefore := len(d.pushes()) == 0 && d.Thread.HeadSeenAt.Add(board.ClockDoubt).Before(o.At)
	switch at := slices.IndexFunc(pushes, d.isStrangersPush); {
	case at >= 0:
		d.giveUp(o, fmt.Sprintf("%s, who does not have write access, has pushed %s since you asked, so read that first", pushes[at].By, pushes[at].After.Short()))
	case complete, wasSeenBefore:
		return true
	case d.now.Add(d.Skew).Before(d.Thread.HeadSeenAt.Add(recordPatience)):
		o.NextAction = fmt.Sprintf("Waiting for GitHub to show who pushed %s.", head.Short())
		d.lookAgain(d.now.Add(retryPause))
	default:
		d.giveUp(o, fmt.Sprintf("GitHub does not show who pushed %s, or when, so read that first", head.Short()))
	}
	return false
}
